/// Metrics of predicted probabilities. Missing targets and bad input are treated as in metrics.h.
///
/// A table of probabilities has a row per sample and a column per class. A single column is the
/// probability of the target class, or else of the larger of two labels.
#pragma once

#include "leakproof/metrics.h"

namespace leakproof {

struct ProbabilityOptions : MetricOptions {
  /// The class of each column; a class without one has probability 0. By default the labels in the
  /// truth, ascending, when they are as many as the columns, and otherwise 0, 1, 2 and so on.
  std::vector<Label> classes;
  /// Scores this class against the rest.
  std::optional<Label> targetClass;
  /// The training rows' labels and weights, whose class shares the lift is measured against.
  Values trainingTruth, trainingWeights;
};

/// With p the probability of the true class, clipped to [eps, 1 - eps] of the table's type.
struct ProbabilityReport {
  RowCount rows;
  /// The mean of log p.
  double logScore = 0;
  /// The mean of log(p / the class's training share); positive beats guessing. Needs trainingTruth.
  std::optional<double> lift;
  /// The root of the mean of (1 - p)².
  double rmse = 0;
  std::vector<std::string> warnings;
};

ProbabilityReport probabilityReport(const Values& truth, const Samples& probabilities,
                                    const ProbabilityOptions& options = {});

/// Takes any scores that rise with the class's probability. With over two classes and no target
/// class, the plain mean of each class against the rest. Throws when the truth has one class only.
double rocAuc(const Values& truth, const Samples& scores, const ProbabilityOptions& options = {});

struct Likeliest {
  /// Each row's likeliest class; the first column wins a tie.
  std::vector<double> labels;
  std::vector<double> probabilities;
};

/// `classes` names the columns, by default 0, 1, 2 and so on.
Likeliest likeliest(const Samples& probabilities, const std::vector<Label>& classes = {});

struct OutcomeOptions : MetricOptions {
  std::optional<Label> targetClass;
  /// In [0, 1]. A prediction is right only when its probability exceeds this, and wrong otherwise.
  std::optional<double> threshold;
};

struct Outcomes {
  RowCount rows;
  /// The weight of the right and of the wrong rows.
  double passes = 0, fails = 0;
  std::optional<Label> targetClass;
  /// With a target class, where a row is right when it is on the right side of that class. A wrong
  /// row of that class is a false negative, and any other a false positive.
  double truePositives = 0, falsePositives = 0, trueNegatives = 0, falseNegatives = 0;
  std::vector<std::string> warnings;
};

/// `probabilities` holds the probability of each prediction; only a threshold needs it.
Outcomes countOutcomes(const Values& truth, const Values& predicted,
                       const Values& probabilities = {}, const OutcomeOptions& options = {});

} // namespace leakproof
