// The checks. Each puts a question to one evaluation, and answers with the leaks that it has.
#pragma once

#include "checks/flow/facts/facts.h"

namespace leakproof::rules {

struct Question {
  const flow::Evaluation& evaluation;
  /// Every evaluation of the program, this one among them.
  const std::vector<flow::Evaluation>& all;
  flow::RowOracle& rows;
};

using Leaks = std::vector<flow::Leak>;

Leaks fitBeforeSplit(const Question& question);
Leaks fitBeforeCv(const Question& question);
Leaks resampleBeforeSplit(const Question& question);
Leaks fitOnTest(const Question& question);
Leaks trainTestOverlap(const Question& question);
Leaks testSetSelection(const Question& question);
Leaks targetInFeatures(const Question& question);
Leaks shuffledTimeSeries(const Question& question);

struct Rule {
  std::string_view name;
  std::string_view summary;
  Leaks (*ask)(const Question&);
};

/// In the order of the manual. Where two rules blame one fit, the earlier one speaks.
inline constexpr Rule allRules[] = {
    {"fit-before-split", "a fit saw held-out rows and shaped what the model trained on",
     fitBeforeSplit},
    {"fit-before-cv", "a fit on all rows comes before cross-validation", fitBeforeCv},
    {"resample-before-split", "copies of one row land on both sides of the split",
     resampleBeforeSplit},
    {"fit-on-test", "held-out rows are transformed with a fit made on held-out rows", fitOnTest},
    {"train-test-overlap", "held-out rows were trained on", trainTestOverlap},
    {"test-set-selection", "the rows that picked the winner also give the final score",
     testSetSelection},
    {"target-in-features", "the label is among the model's inputs", targetInFeatures},
    {"shuffled-time-series", "overlapping windows of one series are split at random",
     shuffledTimeSeries}};

} // namespace leakproof::rules
