// What `confirm` and `merge` share: the options that shape the report, and writing it.
#pragma once

#include "tool/confirm/report/conclusions.h"
#include "tool/output/options.h"

namespace leakproof::confirm {

/// Declare one before calling parseOptions, then call `output.settle`.
struct Presenter {
  tool::output::OutputOptions output{{"text", "markdown", "html"}};
  llvm::cl::opt<FailOn> failOn{
      "fail-on", llvm::cl::init(FailOn::Standing),
      llvm::cl::desc("Which findings fail the run (default: those that are not refuted)"),
      llvm::cl::values(clEnumValN(FailOn::Flagged, "flagged", "Any, even a refuted one"),
                       clEnumValN(FailOn::Confirmed, "confirmed", "Those shown to leak"),
                       clEnumValN(FailOn::Inflated, "inflated", "Those shown to raise the score"))};

  /// Gives the exit code.
  int present(const Evidence& evidence, const std::string& command) const;
};

} // namespace leakproof::confirm
