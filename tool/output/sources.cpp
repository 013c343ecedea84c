#include "tool/output/sources.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace leakproof::tool::output {
namespace {

Position positionAt(llvm::StringRef text, std::size_t offset) {
  llvm::StringRef before = text.take_front(offset);
  before.consume_front("\xef\xbb\xbf");
  const std::string line = asUtf8(before.substr(before.find_last_of("\r\n") + 1));
  const auto startsCharacter = [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; };
  return {1 + before.count('\n') + before.count('\r') - before.count("\r\n"),
          1 + std::size_t(std::ranges::count_if(line, startsCharacter))};
}

} // namespace

std::string asUtf8(std::string_view bytes) {
  return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
}

Range Sources::rangeOf(const Span& where) {
  const std::string_view text = textOf(where.file);
  if (where.end == 0 || where.end > text.size()) {
    const Position start{std::max(where.line, 1U), std::max(where.column, 1U)};
    return {start, start};
  }
  return {positionAt(text, where.begin), positionAt(text, std::max(where.begin, where.end))};
}

std::string Sources::codeAt(const Span& where) {
  // A finding can span a whole loop, whose later statements do not say which finding it is.
  constexpr std::size_t enough = 120;
  const std::string text = llvm::StringRef(textOf(where.file)).slice(where.begin, where.end).str();
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::string code;
  for (clang::Token token; code.size() < enough;) {
    lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::eof)) break;
    const std::string_view word(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (!code.empty() && clang::isAsciiIdentifierContinue(code.back()) &&
        clang::isAsciiIdentifierContinue(word.front()))
      code += ' ';
    code += word;
  }
  return asUtf8(code);
}

std::string_view Sources::textOf(const std::string& file) {
  const auto [entry, isNew] = texts_.try_emplace(file);
  if (isNew)
    if (const auto text = llvm::MemoryBuffer::getFile(file)) entry->second = (*text)->getBuffer();
  return entry->second;
}

} // namespace leakproof::tool::output
