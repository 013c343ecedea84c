// The options of `check` that repair findings, or show the repairs.
#pragma once

#include "tool/output/results.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>

#include <map>

namespace leakproof::tool {

/// Declare one before calling parseOptions.
class FixOptions {
public:
  /// Refuses options that contradict each other.
  llvm::Error settle(bool wantsReport) const;

  /// Under --fix, writes the edits. True if the files must be analysed again: one has changed, or
  /// it is not yet certain that none did while they were analysed.
  llvm::Expected<bool> apply(const program::Project& project, const Results& results);

  bool wantsDiff() const { return diff_; }
  void printDiff(llvm::raw_ostream& out) const;

  /// Says what was repaired or could be, and why the rest was not.
  void printSummary(const Results& results, llvm::raw_ostream& out) const;

private:
  /// A file as it was at one moment.
  struct Snapshot {
    std::string text;
    llvm::sys::fs::UniqueID identity{0, 0};
    llvm::sys::TimePoint<> modified;

    bool operator==(const Snapshot&) const = default;
  };
  using Snapshots = std::map<std::string, Snapshot>;

  struct Patch {
    std::string before;
    std::vector<Edit> edits;
    /// The findings that it repairs, in words.
    std::vector<std::string> repairs;
  };

  static Snapshots snapshotsOf(const std::vector<std::string>& files);
  void collectPatches(const program::Project& project, const Results& results);
  llvm::Expected<bool> advance(const program::Project& project, const Results& results);
  llvm::Error judgeLastRound(const Results& results, bool isUndisturbed);
  llvm::Error writePatches();
  void printRepairs(llvm::raw_ostream& out) const;

  llvm::cl::opt<bool> fix_{"fix", llvm::cl::desc("Repair the findings that have a safe edit")};
  llvm::cl::opt<bool> diff_{"diff", llvm::cl::desc("Print what --fix would change, as a patch")};
  /// The files just before the latest analysis.
  Snapshots before_;
  /// By path: what is to be written, and what the last round wrote.
  std::map<std::string, Patch> patches_, written_;
  /// What the files had before the last round.
  std::size_t pipelines_ = 0;
  std::size_t gaps_ = 0;
  std::vector<std::string> repaired_;
  int analyses_ = 0;
};

} // namespace leakproof::tool
