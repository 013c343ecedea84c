// The one walk over rows that every metric shares: sizes, missing targets and weights.
#pragma once

#include "leakproof/metrics.h"
#include "runtime/core/input.h"

#include <algorithm>
#include <array>

namespace leakproof {

struct ScoredRow {
  std::size_t index;
  double truth, predicted, weight;

  Label trueLabel() const { return toLabel(truth, "the truth", index); }
  Label predictedLabel() const { return toLabel(predicted, "the prediction", index); }
};

struct ScoredTotal {
  RowCount rows;
  double weight = 0;
};

/// Calls `visit` for each row whose truth is there.
template <class Visit>
ScoredTotal forEachScoredRow(const Values& truth, const Values& predicted,
                             const MetricOptions& options, Visit visit) {
  requireSameRows("truth", truth.size(), "predictions", predicted.size());
  require(!truth.empty(), "the input is empty: there are no rows to score");
  const bool weighted = !options.weights.empty();
  if (weighted) requireSameRows("truth", truth.size(), "weights", options.weights.size());

  constexpr std::size_t chunk = 256;
  std::array<double, chunk> truths, predictions, weights;
  weights.fill(1);
  std::size_t scored = 0;
  double total = 0;
  for (std::size_t first = 0; first < truth.size(); first += chunk) {
    const std::size_t count = std::min(chunk, truth.size() - first);
    truth.read(first, count, truths.data());
    predicted.read(first, count, predictions.data());
    if (weighted) options.weights.read(first, count, weights.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (isMissing(truths[i], options.missingTarget)) continue;
      const ScoredRow row{first + i, truths[i], predictions[i], weights[i]};
      require(std::isfinite(row.truth), "infinity in row {} of the truth", row.index);
      require(std::isfinite(row.predicted), "NaN or infinity in row {} of the predictions",
              row.index);
      requireWeight(row.weight, row.index);
      visit(row);
      ++scored;
      total += row.weight;
    }
  }
  require(scored > 0, "the target is missing (NaN) in all {} rows", truth.size());
  require(total > 0, "the weights of the scored rows are all 0");
  return {{scored, truth.size() - scored}, total};
}

} // namespace leakproof
