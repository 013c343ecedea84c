#include "checks/program/tokens.h"

#include "checks/lower/llvm_compat.h"

#include <clang/Lex/Lexer.h>

namespace leakproof::program {

std::vector<RawToken> tokensOf(const std::string& text) {
  clang::LangOptions options;
  options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.LineComment = true;
  compat::allowRawStrings(options);
  clang::Lexer lexer({}, options, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token))
    tokens.push_back({token.getKind(),
                      {lexer.getBufferLocation() - token.getLength(), token.getLength()},
                      token.isAtStartOfLine()});
  return tokens;
}

} // namespace leakproof::program
