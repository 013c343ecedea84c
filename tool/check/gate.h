// The options that decide what fails a run of `check`.
#pragma once

#include "tool/check/baseline.h"
#include "tool/command_line.h"

#include <llvm/Support/CommandLine.h>

namespace leakproof::tool {

/// Declare one before calling parseOptions, then call `settle`, then `apply`.
class GateOptions {
public:
  explicit GateOptions(const Arguments& arguments);

  /// Reads the baseline, so that a mistake shows before the work is done.
  llvm::Error settle();

  /// Writes the baseline if asked to, and changes `results` into what is left to report.
  llvm::Error apply(const program::Request& request, const program::Project& project,
                    Results& results) const;

  /// The baseline's path, or nothing.
  std::string file() const;

private:
  llvm::cl::opt<std::string> baselinePath_{
      "baseline", llvm::cl::value_desc("file"),
      llvm::cl::desc("Accept the findings in this file, and require its pipelines")};
  llvm::cl::opt<std::string> write_{
      "write-baseline", llvm::cl::value_desc("file"),
      llvm::cl::desc("Accept all that is found now, into this file or that of --baseline")};
  llvm::cl::opt<bool> requirePipeline_{"require-pipeline",
                                       llvm::cl::desc("Fail when no pipeline is recognised")};
  std::optional<Baseline> baseline_;
};

} // namespace leakproof::tool
