// .clang-tidy files and NOLINT comments, found and applied by clang-tidy's own code.
#pragma once

#include "checks/program/project.h"

#include <memory>
#include <string>

namespace leakproof::tool {

/// Whether a `Checks` list leaves the check on for `leakproof check`. A list that switches on
/// nothing of leakproof's is about other checks, and only its `-leakproof-...` entries count.
bool isEnabledBy(const std::string& checks, const std::string& name);

class TidyConfig {
public:
  TidyConfig();
  ~TidyConfig();

  void addExtraArguments(program::CompileCommand& command);

  /// Removes the findings that are switched off. A NOLINTBEGIN without its end, and a file that
  /// is no YAML, become gaps.
  void dropSuppressed(program::Program& program);

  /// Whether `WarningsAsErrors` covers the finding.
  bool isError(const program::Program& program, const Finding& finding);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace leakproof::tool
