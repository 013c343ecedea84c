#include "checks/program/sketch.h"

#include "checks/lower/llvm_compat.h"

#include <clang/Basic/CharInfo.h>

#include <bit>

namespace leakproof::program {
namespace {

std::uint64_t bitsOf(Sketch::Word word) {
  const auto bit = [&](unsigned shift) { return 1ULL << (std::uint64_t(word) >> shift & 63U); };
  return bit(58) | bit(52) | bit(46) | bit(40);
}

/// `rest` follows the word `include`.
std::string includedName(llvm::StringRef rest) {
  rest = rest.ltrim(" \t");
  if (!rest.consume_front("\"") && !rest.consume_front("<")) return {};
  const llvm::StringRef name = rest.substr(0, rest.find_first_of("\">\n"));
  return name.substr(name.find_last_of("/\\") + 1).lower();
}

} // namespace

Sketch::Word Sketch::wordOf(std::string_view text) { return Word(compat::hashBytes(text)); }

// Source has a new word every 30 bytes or more, which leaves each some 16 bits.
Sketch::Sketch(std::string_view text) : blocks_(std::bit_ceil(text.size() / 128 + 8)) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && clang::isAsciiIdentifierContinue(text[at])) ++at;
    if (at == start) continue;
    const std::string_view word = text.substr(start, at - start);
    add(wordOf(word));
    if (word == "include") add(wordOf(includedName(text.substr(at))));
  }
}

void Sketch::add(Word word) { blocks_[std::uint64_t(word) & (blocks_.size() - 1)] |= bitsOf(word); }

bool Sketch::mayHold(Word word) const {
  return !blocks_.empty() &&
         (blocks_[std::uint64_t(word) & (blocks_.size() - 1)] & bitsOf(word)) == bitsOf(word);
}

} // namespace leakproof::program
