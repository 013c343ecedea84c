// Which finding is which, across edits: for baselines and fingerprints.
#pragma once

#include "checks/analysis.h"

#include <string>
#include <string_view>

namespace leakproof::program {

/// It holds no line number, and all of it is valid UTF-8.
struct Identity {
  /// Relative to the repository.
  std::string file;
  std::string function;
  std::string check;
  std::string code;

  auto operator<=>(const Identity&) const = default;
};

/// `text` is that of the finding's file.
Identity identityOf(const Finding& finding, const std::string& root, std::string_view text);

} // namespace leakproof::program
