// Text as tokens, without preprocessing.
#pragma once

#include <clang/Basic/TokenKinds.h>

#include <string>
#include <string_view>
#include <vector>

namespace leakproof::program {

struct RawToken {
  clang::tok::TokenKind kind = clang::tok::unknown;
  std::string_view text;
  bool startsLine = false;
};

/// The tokens point into `text`. Keywords are identifiers.
std::vector<RawToken> tokensOf(const std::string& text);

} // namespace leakproof::program
