// What a run has to say, in the one shape that every format is written from.
#pragma once

#include "tool/output/results.h"

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::tool::output {

enum class Verdict : std::uint8_t { Confirmed, Refuted, Inconclusive };

/// What running the program showed of one finding.
struct Confirmation {
  Verdict verdict = Verdict::Inconclusive;
  /// Nothing when the effect was not measured.
  std::optional<bool> inflated;
  /// The evidence, or why there is none, in a sentence or two.
  std::string explanation;
  /// Further keys for the finding's JSON object.
  llvm::json::Object details;
};

struct FindingEntry {
  const Finding* finding = nullptr;
  bool isError = false;
  std::optional<Confirmation> confirmation;
};

/// What running the program showed of one pipeline.
struct Measurement {
  /// It scores better than chance on shuffled labels, which fails the run.
  bool beatsChance = false;
  /// The scores, in a sentence.
  std::string summary;
  /// Further keys for the pipeline's JSON object, such as `metric` and `score`.
  llvm::json::Object details;
};

struct PipelineEntry {
  const Pipeline* pipeline = nullptr;
  std::optional<Measurement> measurement;
};

/// It points into a program::Project, which must outlive it.
struct Report {
  /// Such as "check".
  std::string command;
  /// The top of the repository. Paths inside it are written relative to it.
  std::string root;
  std::vector<FindingEntry> findings;
  std::vector<PipelineEntry> pipelines;
  std::vector<Gap> gaps;
  std::vector<std::string> remarks;
  std::vector<std::string> files;
  int exitCode = 0;
  /// Further keys for the top of the JSON document.
  llvm::json::Object details;
};

/// The findings and pipelines keep the order that they have in `results`.
Report makeReport(std::string command, const program::Project& project, const Results& results);

/// The repository that holds the working folder if the project lies in it; else the project's top.
std::string repositoryOf(const program::Project& project);

/// Relative to `root` when it lies inside.
std::string relativeTo(const std::string& root, const std::string& file);

std::string_view nameOf(Verdict verdict);

} // namespace leakproof::tool::output
