#include "tool/output/line_hash.h"

#include "tool/output/sources.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <fmt/core.h>

namespace leakproof::tool::output {

// A polynomial over the 100 UTF-16 units from the line's start, without blanks and with every line
// end as LF. After a colon comes how often that value has occurred.
std::vector<std::string> lineHashesOf(std::string_view text) {
  constexpr std::size_t length = 100;
  constexpr std::uint64_t base = 37;
  constexpr llvm::UTF16 endOfFile = 0xffff;
  llvm::SmallVector<llvm::UTF16> all;
  llvm::convertUTF8ToUTF16String(asUtf8(text), all);
  std::vector<llvm::UTF16> units;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool endsPair = all[i] == '\n' && i > 0 && all[i - 1] == '\r';
    if (all[i] != ' ' && all[i] != '\t' && !endsPair)
      units.push_back(all[i] == '\r' ? '\n' : all[i]);
  }
  units.push_back(endOfFile);
  const std::size_t end = units.size();
  units.resize(end + length);

  std::vector<std::string> hashes;
  std::map<std::uint64_t, unsigned> seen;
  for (std::size_t start = 0; start < end; ++start) {
    if (start > 0 && units[start - 1] != '\n') continue;
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < length; ++i) hash = hash * base + units[start + i];
    hashes.push_back(fmt::format("{:x}:{}", hash, ++seen[hash]));
  }
  return hashes;
}

} // namespace leakproof::tool::output
