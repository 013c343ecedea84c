// The options of `check` that repair findings, or show the repairs.
#pragma once

#include "tool/output/results.h"

#include <llvm/Support/CommandLine.h>

namespace leakproof::tool {

/// Declare one before calling parseOptions.
class FixOptions {
public:
  /// Refuses options that contradict each other.
  llvm::Error settle(bool wantsReport) const;

  /// Under --fix, writes the edits. True if a file changed, so that the results are out of date.
  llvm::Expected<bool> apply(const Results& results);

  bool wantsDiff() const { return diff_; }
  static llvm::Error printDiff(const Results& results, llvm::raw_ostream& out);

  /// Says what was repaired, or could be.
  void printSummary(const Results& results, llvm::raw_ostream& out) const;

private:
  llvm::cl::opt<bool> fix_{"fix", llvm::cl::desc("Repair the findings that have a safe edit")};
  llvm::cl::opt<bool> diff_{"diff", llvm::cl::desc("Print what --fix would change, as a patch")};
  std::vector<std::string> repaired_;
  int rounds_ = 0;
};

} // namespace leakproof::tool
