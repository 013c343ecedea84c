// The statistics over the evidence, their words, and what fails the run.
#pragma once

#include "leakproof/document.h"
#include "tool/confirm/evidence.h"

namespace leakproof::confirm {

struct PipelineConclusion {
  const PipelineEvidence* evidence = nullptr;
  ChanceTest shuffled;
  /// Why `shuffled` has no answer.
  std::string problem;
  /// Further sentences: on the constant answer, the repeatability and the data.
  std::vector<std::string> notes;

  bool isScored() const { return !evidence->control.empty() || !evidence->printedLine.empty(); }
  /// It has scores on shuffled labels, though perhaps nothing to hold them against.
  bool isShuffled() const { return !shuffled.scores.empty() && shuffled.needs == 0; }
  bool beatsChance() const { return shuffled.isShown.value_or(false); }
  bool isRegression() const { return evidence->task == Task::Regression; }
  std::string metric() const;
  /// Such as "test accuracy".
  std::string scoreName() const;
  const char* constantName() const { return isRegression() ? "training mean" : "majority class"; }
  /// The scores, or why there are none.
  std::string summary() const;
};

struct FindingConclusion {
  const FindingEvidence* evidence = nullptr;
  EffectTest effect;
  /// What closing the leak does, or why that is not known. Empty unless it is confirmed.
  std::string effectText;

  std::string sentence() const;
};

/// It points into the evidence.
struct Conclusions {
  explicit Conclusions(const Evidence& evidence);

  const Evidence& evidence;
  /// The folder from which files are named.
  std::string root = evidence.root;
  std::vector<PipelineConclusion> pipelines;
  std::vector<FindingConclusion> findings;

  /// The one with the final score first, and those without a score last.
  std::vector<const PipelineConclusion*> ordered() const;
};

enum class FailOn : std::uint8_t { Standing, Flagged, Confirmed, Inflated };

struct Outcome {
  int exitCode = 0;
  /// What the gate needed to know and could not. It decides only if nothing fails.
  std::string unanswered;
};

Outcome judge(const Conclusions& conclusions, FailOn failOn);

/// Whether the score can be trusted, and what to do, in one sentence.
report::Paragraph headlineOf(const Conclusions& conclusions);

/// A score, to as many places as suit its size.
std::string shown(double score);

} // namespace leakproof::confirm
