// From the pairs that a trial reported to its score.
#pragma once

#include "runtime/confirm/trial.h"

namespace leakproof::confirm {

/// One set of held-out rows.
struct Round {
  Numbers truth;
  Numbers predicted;
  /// How many pairs the program had reported by its end. Only `runsOf` gives this.
  std::size_t end = 0;
};

/// What one model, or one setting of it, predicted: a round for each fold.
using Run = std::vector<Round>;

/// The rounds of `score`, by the probes that mark their starts. Rounds that score the same rows, in
/// one fold or without any, are of different runs.
std::vector<Run> runsOf(const Records& records, int score, bool isCrossValidated);

Round pooled(const Run& run);

/// Whether the two have the same pairs in any order, as threads may report them.
bool hasSamePairs(const Run& first, const Run& second);
bool hasSameTruths(const Run& first, const Run& second);
/// But for rounding.
bool hasSamePredictions(const Round& first, const Round& second);
bool isSamePrediction(const Round& first, const Round& second, std::size_t index);

/// Ascending, without missing values.
Numbers distinct(Numbers values);

/// A score against what the same predictions get when paired with truths at random.
struct Excess {
  double score = 0;
  double chance = 0;
  /// The lead over chance, in standard deviations of such a pairing.
  double z = 0;
};

/// Accuracy for classes, and RMSE for quantities.
class Scoring {
public:
  explicit Scoring(Task task = Task::Classification) : task_(task) {}
  /// With `isExact` the program itself tests for equality. Otherwise the values show the task, and
  /// a prediction counts as the nearest class.
  Scoring(const Round& control, bool isExact);

  Task task() const { return task_; }
  const char* metric() const { return task_ == Task::Regression ? "rmse" : "accuracy"; }
  /// Drops rows without a truth, and turns predictions into classes.
  Run read(Run run) const;

  double score(const Run& run) const;
  /// Positive when `first` is the better score.
  double lead(double first, double second) const {
    return task_ == Task::Regression ? second - first : first - second;
  }
  /// Pairs are made within each round, unless the rounds are too small for that.
  Excess excess(const Run& run) const;
  /// Where a row has several truths, each output is paired only with itself. They may come row by
  /// row or output by output, so this is the least lead under either reading.
  Excess excess(const Run& run, std::size_t outputs) const;
  /// The commonest class, or the mean.
  double constantAnswer(const Numbers& labels) const;

  const Run& best(const std::vector<Run>& runs) const;
  /// Of runs that have the same folds.
  Run bestOfEachFold(const std::vector<Run>& runs) const;
  /// The score of picking a run on one half of the rows and scoring it on the other, both ways.
  double scoreOfFairPick(const std::vector<Run>& runs) const;

private:
  Task task_ = Task::Classification;
  /// Empty where predictions are classes already.
  Numbers nearest_;
  /// The truths are quantities, of which only the sign is predicted.
  bool readsSigns_ = false;
};

} // namespace leakproof::confirm
