/// What a score is worth: the majority class, and the same recipe on shuffled labels.
#pragma once

#include "leakproof/cross_validation.h"
#include "leakproof/paired.h"

namespace leakproof {

struct MajorityTest {
  std::string model;
  /// Accuracy, or RMSE for regression, over all held-out rows.
  std::string metric;
  double score = 0, majority = 0;
  /// The model (A) against the majority (B), row by row: right or wrong, or the negated squared
  /// error.
  PairedDifference paired;
  bool beatsMajority = false;
};

/// Cross-validates `model` and majorityModel() on the same rows and folds.
MajorityTest majorityTest(const Dataset& data, const Model& model, const FoldOptions& options = {});

struct PermutationOptions : FoldOptions {
  std::size_t permutations = 100;
  /// By default the task's usual one.
  std::optional<Metric> metric;
};

struct PermutationTest {
  std::string metric;
  double score = 0;
  /// What majorityModel() scores.
  double majority = 0;
  std::vector<double> shuffled;
  /// (1 + the shuffled scores at least as good as the real one) / (1 + permutations).
  double pValue = 1;
};

/// Asks whether a model finds any signal, by cross-validating it on shuffled labels. Labels move
/// within each group, or between whole groups when each group has one label.
PermutationTest permutationTest(const Dataset& data, const Model& model,
                                const PermutationOptions& options = {});

/// What a pipeline predicted for its held-out rows.
struct HeldOut {
  /// The first model's folds.
  HeldOut(Evaluation evaluation);
  HeldOut(const Values& truth, const Values& predicted);

  std::vector<Scored> folds;
};

/// Everything from the loaded table to the predictions, preprocessing and splitting included. It
/// must take the targets from its argument.
using Pipeline = std::function<HeldOut(const Dataset&)>;

struct ShuffledLabelOptions : RunOptions {
  /// At least 10.
  std::size_t shuffles = 30;
  /// How often an honest pipeline may be said to beat chance.
  double level = 0.001;
  /// By default the task's usual one.
  std::optional<Metric> metric;
};

struct ShuffledLabelTest {
  std::string metric;
  /// On the real labels.
  double score = 0;
  std::vector<double> shuffled;
  /// The mean shuffled score after re-pairing predictions with truths at random within each fold.
  double chance = 0;
  /// One-sided t-test of each shuffle's score against its own chance.
  double pValue = 1;
  /// True means a leak: shuffled labels cannot be predicted without seeing them.
  bool beatsChance = false;
};

/// Asks whether held-out labels reach a pipeline's predictions. A leak of features alone, such as a
/// scaler fitted on all rows, does not show here; heldOutInfluence finds it.
ShuffledLabelTest shuffledLabelTest(const Dataset& data, const Pipeline& pipeline,
                                    const ShuffledLabelOptions& options = {});

} // namespace leakproof
