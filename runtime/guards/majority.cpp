#include "leakproof/baselines.h"

#include "runtime/core/input.h"

namespace leakproof {
namespace {

/// Each row's part in the score, scaled so that their mean is the weighted mean.
std::vector<double> meritByRow(const Scored& scored, Task task) {
  const double meanWeight = scored.weights.empty() ? 1 : summarize(scored.weights).mean;
  std::vector<double> merits;
  for (std::size_t i = 0; i < scored.rows.size(); ++i) {
    const double error = scored.truth[i] - scored.prediction.values[i];
    const double merit = task == Task::Classification ? error == 0 : -error * error;
    merits.push_back(scored.weights.empty() ? merit : merit * scored.weights[i] / meanWeight);
  }
  return merits;
}

} // namespace

MajorityTest majorityTest(const Dataset& data, const Model& model, const FoldOptions& options) {
  require(data.task != Task::Clustering, "clustering has no target, and so no majority to beat");
  Model majority = majorityModel();
  majority.filter = model.filter;
  const Evaluation both = crossValidate(data, {model, majority}, {options});
  const Scored own = both.pooled(0), baseline = both.pooled(1);
  const Metric metric = metric::usualFor(data.task);
  const PairedDifference paired =
      pairedBootstrap(meritByRow(own, data.task), meritByRow(baseline, data.task),
                      {{options.seed, options.threads}});
  return {model.name,
          metric.name,
          metric.score(own),
          metric.score(baseline),
          paired,
          paired.winner == Winner::A};
}

} // namespace leakproof
