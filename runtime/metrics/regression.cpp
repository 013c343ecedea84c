#include "leakproof/metrics.h"

#include "runtime/metrics/scored_rows.h"

namespace leakproof {
namespace {

double meanOf(const Values& values, const MetricOptions& options) {
  // Summing offsets from the first value keeps the mean of a constant exact.
  std::optional<double> origin;
  double sum = 0;
  const ScoredTotal total = forEachScoredRow(values, values, options, [&](const ScoredRow& row) {
    if (row.weight == 0) return;
    if (!origin) origin = row.truth;
    sum += row.weight * (row.truth - *origin);
  });
  return *origin + sum / total.weight;
}

} // namespace

RegressionReport regressionReport(const Values& truth, const Values& predicted,
                                  const MetricOptions& options) {
  const double mean = meanOf(truth, options);
  double absolute = 0, squared = 0, variation = 0;
  const ScoredTotal total = forEachScoredRow(truth, predicted, options, [&](const ScoredRow& row) {
    const double error = row.truth - row.predicted;
    absolute += row.weight * std::abs(error);
    squared += row.weight * error * error;
    variation += row.weight * (row.truth - mean) * (row.truth - mean);
  });
  double r2 = squared == 0 ? 1 : 0;
  if (variation > 0) r2 = 1 - squared / variation;
  if (total.rows.scored < 2) r2 = NAN;
  return {total.rows, absolute / total.weight, std::sqrt(squared / total.weight), r2};
}

double caseLikelihood(const Values& likelihoods, const Values& weights) {
  requireFinite(likelihoods, "the likelihoods");
  for (std::size_t row = 0; row < likelihoods.size(); ++row)
    require(likelihoods[row] >= 0,
            "the likelihood of row {} is {}: pass likelihoods, not their logarithms", row,
            likelihoods[row]);
  return meanOf(likelihoods, {weights});
}

double majorityAnswer(const Values& trainingTargets, Task task, const MetricOptions& options) {
  require(task != Task::Clustering, "clustering has no target, and so no majority answer");
  if (task == Task::Regression) return meanOf(trainingTargets, options);
  return static_cast<double>(classBalance(trainingTargets, options).largest);
}

} // namespace leakproof
