// What a run of `check` has to say, with whatever several programs share said once.
#pragma once

#include "checks/program/project.h"
#include "tool/command_line.h"

#include <algorithm>
#include <string>
#include <vector>

namespace leakproof::tool {

/// It points into a program::Project, which must outlive it.
struct Reported {
  const Finding* finding = nullptr;
  const program::Program* program = nullptr;
  /// A .clang-tidy file lists its check under `WarningsAsErrors`.
  bool isError = false;
};

struct Results {
  /// Sorted by place.
  std::vector<Reported> findings;
  std::vector<const Pipeline*> pipelines;
  /// Sorted by place.
  std::vector<Gap> gaps;
  /// ML libraries that are in use and have no model.
  std::vector<std::string> unmodelled;
  /// Guesses that were needed to read the code, and files that were left out, in words.
  std::vector<std::string> remarks;
  /// The user's sources and headers that were read.
  std::vector<std::string> files;
  /// A file was left out for its time or memory, so the run failed whatever else it found.
  bool isCutShort = false;
};

/// A finding decides: the run has then failed for a reason that the user can act on.
inline int exitCodeFor(const Results& results) {
  if (!results.findings.empty() && !results.isCutShort) return exitFindings;
  return std::ranges::any_of(results.gaps, &Gap::mayHidePipeline) ? exitFailed : exitClean;
}

} // namespace leakproof::tool
