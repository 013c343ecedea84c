#include "checks/program/identity.h"

#include "checks/lower/llvm_compat.h"
#include "checks/program/paths.h"
#include "checks/program/project.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>
#include LEAKPROOF_UTF8_HEADER

namespace leakproof::program {
namespace {

std::string asUtf8(llvm::StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

/// The first tokens, the same however they are laid out or commented.
std::string codeOf(const std::string& text) {
  // A finding can span a whole loop, whose later statements do not say which finding it is.
  constexpr std::size_t enough = 120;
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
  return code;
}

} // namespace

Identity identityOf(const Finding& finding, const std::string& root, std::string_view text) {
  llvm::StringRef file = finding.where.file;
  if (!root.empty() && isInside(file, root)) file = file.substr(root.size()).ltrim('/');
  return {
      asUtf8(file), asUtf8(finding.function), fullName(finding),
      asUtf8(codeOf(llvm::StringRef(text).slice(finding.where.begin, finding.where.end).str()))};
}

} // namespace leakproof::program
