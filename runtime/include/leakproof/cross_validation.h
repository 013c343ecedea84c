/// Scoring models on rows that they were not fitted on.
///
/// Bad input throws std::invalid_argument: sizes that differ, no rows, infinity in the features,
/// one class only, more folds than rows, a metric that is undefined on a fold. A model that throws
/// becomes a ModelError that names it and the fold.
#pragma once

#include "leakproof/scoring.h"
#include "leakproof/splits.h"
#include "leakproof/summary.h"

namespace leakproof {

struct CrossValidationOptions : FoldOptions {
  /// Empty uses the task's usual metric.
  std::vector<Metric> metrics;
  /// Used in place of the folds that the other options describe.
  std::optional<Folds> customFolds;
};

struct MetricScores {
  std::string name;
  bool higherIsBetter = true;
  /// One per fold.
  std::vector<double> values;
  Summary summary;
};

struct ModelScores {
  std::string name;
  /// In the order of the options' metrics.
  std::vector<MetricScores> metrics;
  /// Each fold's held-out rows, truth and predictions; `rows.size()` is the fold's size.
  std::vector<Scored> folds;
};

struct Evaluation {
  Task task = Task::Classification;
  /// In the order in which they were given.
  std::vector<ModelScores> models;
  /// The distinct rows that any model was scored on, and those left out for a missing target.
  RowCount rows;
  /// The data and its split, in words.
  std::string description;
  std::size_t foldsPerRepeat = 1;
  /// Imbalance, filters that differ between models, and the metrics' own warnings.
  std::vector<std::string> warnings;

  /// The first model's mean on the first metric.
  double score() const { return models.at(0).metrics.at(0).summary.mean; }
  /// One model's truth and predicted values, without probabilities, on all the folds of the first
  /// repeat, by row. For a confusion matrix, or to compare two models row by row.
  Scored pooled(std::size_t model = 0) const;
};

/// Fits and scores every model on the same folds. Each fit sees its fold's training rows only.
Evaluation crossValidate(const Dataset& data, const std::vector<Model>& models,
                         const CrossValidationOptions& options = {});
Evaluation crossValidate(const Dataset& data, const Model& model,
                         const CrossValidationOptions& options = {});
/// Without this, `{a, b}` could be read as the arguments of one Model.
Evaluation crossValidate(const Dataset& data, std::initializer_list<Model> models,
                         const CrossValidationOptions& options = {});

/// Fits on the rows that are not reserved and that pass the model's filter.
FittedModel fit(const Dataset& data, const Model& model, std::uint64_t seed = 0);

enum class Part { Training, Reserved, Both };

struct ScoreOptions {
  Part rows = Part::Reserved;
  /// Whether each model is scored only on the rows that pass its filter.
  bool useFilters = true;
  /// Empty uses the task's usual metric.
  std::vector<Metric> metrics;
};

/// Scores fitted models without folds. The result has one "fold".
Evaluation scoreFitted(const Dataset& data, const std::vector<FittedModel>& models,
                       const ScoreOptions& options = {});

} // namespace leakproof
