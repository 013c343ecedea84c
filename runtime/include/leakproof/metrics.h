/// Metrics of predicted labels and numbers. They agree with scikit-learn; a ratio with nothing
/// under it is 0.
///
/// A row whose truth is missing (NaN, or MetricOptions::missingTarget) is left out and counted.
/// Any other fault throws std::invalid_argument: sizes that differ, no rows, a prediction or weight
/// that is not finite, a label that is not a whole number.
#pragma once

#include "leakproof/views.h"

#include <optional>
#include <string>
#include <vector>

namespace leakproof {

struct MetricOptions {
  /// One weight per row, none negative. Empty weighs every row 1.
  Values weights;
  /// A value, such as -1, that marks a missing target as NaN does.
  std::optional<double> missingTarget;
};

/// How many rows a result rests on.
struct RowCount {
  std::size_t scored = 0;
  std::size_t missing = 0;
};

struct ConfusionMatrix {
  /// Ascending: every label among the truths and the predictions.
  std::vector<Label> classes;
  /// `counts[t][p]` is the weight of the rows of `classes[t]` predicted as `classes[p]`.
  std::vector<std::vector<double>> counts;
};

struct Averages {
  double precision = 0, recall = 0, f1 = 0;
};

struct ClassScores {
  /// The class, or the column of a multi-label table.
  Label label = 0;
  double precision = 0, recall = 0, f1 = 0;
  /// The weight of the rows that truly have this label.
  double support = 0;
  double truePositives = 0, falsePositives = 0, trueNegatives = 0, falseNegatives = 0;
};

struct ClassificationReport {
  RowCount rows;
  /// For multi-label data, the share of rows with every label right.
  double accuracy = 0;
  /// The mean recall of the classes that occur in the truth.
  double balancedAccuracy = 0;
  /// The share of labels that are wrong.
  double hammingLoss = 0;
  std::vector<ClassScores> classes;
  /// The plain mean of the per-class values.
  Averages macro;
  /// From the pooled counts.
  Averages micro;
  /// The mean of the per-class values, weighted by support.
  Averages weighted;
};

double accuracy(const Values& truth, const Values& predicted, const MetricOptions& options = {});

/// Refuses more than 5,000 classes, as the matrix is dense.
ConfusionMatrix confusionMatrix(const Values& truth, const Values& predicted,
                                const MetricOptions& options = {});

ClassificationReport classificationReport(const Values& truth, const Values& predicted,
                                          const MetricOptions& options = {});

/// Both tables hold 0 or 1, with one column per label. A row with any label missing is left out.
/// Each label's 2 by 2 confusion matrix is in its ClassScores.
ClassificationReport multilabelReport(const Samples& truth, const Samples& predicted,
                                      const MetricOptions& options = {});

struct RegressionReport {
  RowCount rows;
  double mae = 0, rmse = 0;
  /// For a constant truth, 1 when the predictions are exact and 0 otherwise. NaN for one row.
  double r2 = 0;
};

RegressionReport regressionReport(const Values& truth, const Values& predicted,
                                  const MetricOptions& options = {});

/// The mean of the rows' likelihoods under a clustering model.
double caseLikelihood(const Values& likelihoods, const Values& weights = {});

struct ClassBalance {
  RowCount rows;
  /// Ascending.
  std::vector<Label> classes;
  /// The weight of each class.
  std::vector<double> counts;
  /// The commonest and the rarest class; the lower label wins a tie.
  Label largest = 0, smallest = 0;
  /// The largest class's count over the smallest's.
  double ratio = 1;
  /// Whether the ratio is over 10.
  bool imbalanced = false;
  /// When imbalanced, a sentence with the counts and what to do.
  std::string advice;
};

ClassBalance classBalance(const Values& labels, const MetricOptions& options = {});

/// The best constant answer: the commonest class, or the mean for regression.
double majorityAnswer(const Values& trainingTargets, Task task, const MetricOptions& options = {});

} // namespace leakproof
