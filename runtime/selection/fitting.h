// The one place where a user's model is called: fitting, predicting and measuring, with errors that
// say where they happened.
#pragma once

#include "leakproof/cross_validation.h"

namespace leakproof {

/// A model at work on some rows.
struct Attempt {
  const std::string& model;
  std::optional<std::size_t> fold;
};

/// A model's filter, asked once per row and on the caller's thread.
class RowMask {
public:
  RowMask(const RowFilter& filter, const Dataset& data, const Indices& rows);
  Indices keep(Indices rows) const;

private:
  /// Empty without a filter.
  std::vector<bool> kept_;
};

/// The classes of `rows`, weighted; empty unless the task is classification.
ClassBalance balanceOf(const Dataset& data, const Indices& rows);

detail::Predictor fitOn(const Dataset& data, const Model& model, const Indices& rows,
                        const ClassBalance& balance, std::uint64_t seed, const Attempt& attempt);

/// Checks the answers, and completes the classes and labels that go with probabilities.
Scored predictOn(const Dataset& data, const detail::Predictor& predictor, Indices rows,
                 std::size_t trainingRows, ClassBalance training, const Attempt& attempt);

/// Fits on the fold's training rows and predicts its held-out rows, both through `mask`.
Scored runFold(const Dataset& data, const Model& model, const RowMask& mask, Fold fold,
               std::uint64_t seed, std::optional<std::size_t> index);

/// Never NaN.
double measure(const Metric& metric, const Scored& scored, const Attempt& attempt);

/// A seed for piece `index` of a run, unrelated to the stream that cuts the run's folds.
inline std::uint64_t seedFor(std::uint64_t seed, std::size_t index) {
  return Random(seed, index + 1).next();
}

/// The score with the sign that makes higher better.
inline double merit(const Metric& metric, double score) {
  return metric.higherIsBetter ? score : -score;
}

} // namespace leakproof
