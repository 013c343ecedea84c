/// Metrics as values, for cross-validation and the guards.
#pragma once

#include "leakproof/model.h"
#include "leakproof/probability.h"

namespace leakproof {

/// One model's answers on some rows, with all that a metric may need.
struct Scored {
  Indices rows;
  /// Empty for clustering.
  std::vector<double> truth;
  /// Empty when the data set has none.
  std::vector<double> weights;
  Prediction prediction;
  std::size_t trainingRows = 0;
  /// The classes of the training rows, for classification.
  ClassBalance training;
};

/// Make your own with `Metric{"name", function}`.
struct Metric {
  std::string name;
  std::function<double(const Scored&)> score;
  bool higherIsBetter = true;
  /// Repeated in the result of any run that uses this metric.
  std::vector<std::string> warnings = {};
};

/// See metrics.h and probability.h for the definitions.
namespace metric {

enum class Average { Macro, Micro, Weighted };

Metric accuracy();
Metric balancedAccuracy();
Metric hammingLoss();
Metric precision(Average average = Average::Macro);
Metric recall(Average average = Average::Macro);
Metric f1(Average average = Average::Macro);
Metric precision(Label targetClass);
Metric recall(Label targetClass);
Metric f1(Label targetClass);

/// The counts of countOutcomes. A threshold needs a model that gives probabilities.
Metric passes(std::optional<double> threshold = {});
Metric fails(std::optional<double> threshold = {});
Metric truePositives(Label targetClass, std::optional<double> threshold = {});
Metric falsePositives(Label targetClass, std::optional<double> threshold = {});
Metric trueNegatives(Label targetClass, std::optional<double> threshold = {});
Metric falseNegatives(Label targetClass, std::optional<double> threshold = {});

/// These need a model that gives probabilities.
Metric rocAuc(std::optional<Label> targetClass = {});
Metric logScore(std::optional<Label> targetClass = {});
Metric lift(std::optional<Label> targetClass = {});
Metric probabilityRmse(std::optional<Label> targetClass = {});

Metric mae();
Metric rmse();
Metric r2();
Metric caseLikelihood();

/// Accuracy, RMSE or case likelihood: what is used when no metric is given.
Metric usualFor(Task task);

} // namespace metric
} // namespace leakproof
