#include "leakproof/probability.h"

#include "runtime/metrics/scored_rows.h"
#include "runtime/metrics/threshold.h"

namespace leakproof {

std::vector<std::string> checkThreshold(const std::optional<double>& threshold) {
  if (!threshold) return {};
  require(*threshold >= 0 && *threshold <= 1, "the threshold is {}: it must be in [0, 1]",
          *threshold);
  if (*threshold > 0) return {};
  return {"A probability threshold of 0 passes anything: raise it, or leave it out."};
}

Outcomes countOutcomes(const Values& truth, const Values& predicted, const Values& probabilities,
                       const OutcomeOptions& options) {
  Outcomes result{.targetClass = options.targetClass,
                  .warnings = checkThreshold(options.threshold)};
  if (options.threshold)
    requireSameRows("truth", truth.size(), "probabilities", probabilities.size());
  const auto visit = [&](const ScoredRow& row) {
    const bool positive = row.trueLabel() == options.targetClass;
    bool right = options.targetClass ? positive == (row.predictedLabel() == options.targetClass)
                                     : row.trueLabel() == row.predictedLabel();
    if (options.threshold) {
      requireProbability(probabilities[row.index], row.index);
      right = right && probabilities[row.index] > *options.threshold;
    }
    (right ? result.passes : result.fails) += row.weight;
    if (positive)
      (right ? result.truePositives : result.falseNegatives) += row.weight;
    else if (options.targetClass)
      (right ? result.trueNegatives : result.falsePositives) += row.weight;
  };
  result.rows = forEachScoredRow(truth, predicted, options, visit).rows;
  return result;
}

} // namespace leakproof
