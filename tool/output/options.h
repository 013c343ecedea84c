// `--format` and `--output`: where a run's report goes, and in which form.
#pragma once

#include "tool/command_line.h"
#include "tool/output/report.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/CommandLine.h>

namespace leakproof::tool::output {

/// Declare one before calling parseOptions, then call `settle`, then `write` or `fail`.
class OutputOptions {
public:
  /// Writes one of the formats that the subcommand has of its own.
  using OwnWriter = llvm::function_ref<void(std::string_view format, llvm::raw_ostream& out)>;

  /// The first of the subcommand's own formats is the default.
  explicit OutputOptions(std::vector<std::string> ownFormats = {"text"});

  /// Opens the files, so that a mistake shows before the work is done and no old report outlives
  /// a run that is killed. Nothing that the run may read is overwritten.
  llvm::Error settle(const Arguments& arguments);

  /// Whether the user gave either option.
  bool isAskedFor() const { return format_.getNumOccurrences() > 0 || !outputs_.empty(); }

  /// Gives the report's exit code, or exitFailed when a file could not be written.
  int write(const Report& report, OwnWriter ownWriter) const;

  /// tool::fail, after putting the failure in each file, which must not look like a clean run.
  int fail(std::string command, llvm::Error error) const;

private:
  struct Destination {
    std::string format;
    std::string file;
    /// Null for standard output.
    std::unique_ptr<llvm::raw_fd_ostream> stream;
    /// It holds something other than a report, which stays until the run is known not to read it.
    bool isOccupied = false;
  };

  llvm::Error add(std::string format, const std::string& file, const Arguments& arguments);
  int finish(const Destination& destination, int exitCode) const;

  std::vector<std::string> formats_;
  std::string formatHelp_;
  llvm::cl::opt<std::string> format_;
  llvm::cl::list<std::string> outputs_;
  std::vector<Destination> destinations_;
};

} // namespace leakproof::tool::output
