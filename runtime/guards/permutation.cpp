#include "leakproof/baselines.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/selection/fitting.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {
namespace {

/// Shuffles labels in the way that the data's groups leave exchangeable.
class LabelShuffler {
public:
  /// Only the labels of `rows`, which are some of `usable`, move.
  LabelShuffler(const Dataset& data, const Indices& usable, const Indices& rows)
      : targets_(rowCount(data), NAN),
        blocks_(data.groups.empty() ? std::vector<Indices>{rows}
                                    : rowsByLabel(data.groups, rows, "the group")) {
    wholeBlocks_ = !data.groups.empty();
    for (const std::size_t row : usable) targets_[row] = data.targets[row];
    for (const Indices& block : blocks_)
      for (const std::size_t row : block)
        wholeBlocks_ = wholeBlocks_ && targets_[row] == targets_[block[0]];
  }

  std::vector<double> shuffled(Random random) const {
    std::vector<double> targets = targets_;
    Indices donors = allRows(wholeBlocks_ ? blocks_.size() : 0);
    random.shuffle(donors);
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      const Indices& rows = blocks_[block];
      Indices from = wholeBlocks_ ? Indices(rows.size(), blocks_[donors[block]][0]) : rows;
      random.shuffle(from);
      for (std::size_t i = 0; i < rows.size(); ++i) targets[rows[i]] = targets_[from[i]];
    }
    return targets;
  }

private:
  std::vector<double> targets_;
  std::vector<Indices> blocks_;
  bool wholeBlocks_;
};

} // namespace

PermutationTest permutationTest(const Dataset& data, const Model& model,
                                const PermutationOptions& options) {
  require(data.task != Task::Clustering, "clustering has no labels to shuffle");
  require(options.permutations > 0, "at least 1 permutation is needed");
  const Indices usable = learnableRows(data).rows;
  const RowMask mask(model.filter, data, usable);
  const Metric metric = options.metric.value_or(metric::usualFor(data.task));
  const auto meanScore = [&](const Dataset& labelled, const Model& learner) {
    // Cut anew each time, as stratified folds depend on the labels.
    const Folds folds = foldsOver(labelled, usable, options);
    std::vector<double> scores;
    for (std::size_t fold = 0; fold < folds.size(); ++fold)
      scores.push_back(measure(
          metric, runFold(labelled, learner, mask, folds[fold], seedFor(options.seed, fold), fold),
          {learner.name, fold}));
    return summarize(scores).mean;
  };

  PermutationTest result{.metric = metric.name,
                         .shuffled = std::vector<double>(options.permutations)};
  const LabelShuffler shuffler(data, usable, mask.keep(usable));
  parallelFor(options.permutations + 1, options, [&](std::size_t job) {
    if (job == 0) {
      result.score = meanScore(data, model);
      result.majority = meanScore(data, majorityModel());
      return;
    }
    Dataset labelled = data;
    labelled.targets = shuffler.shuffled(Random(~options.seed, job));
    result.shuffled[job - 1] = meanScore(labelled, model);
  });

  // Equal scores may differ in their last bits, as their folds are summed in another order.
  const double bar = merit(metric, result.score) - 1e-12 * std::abs(result.score);
  const auto asGood = std::count_if(result.shuffled.begin(), result.shuffled.end(),
                                    [&](double score) { return merit(metric, score) >= bar; });
  result.pValue = static_cast<double>(asGood + 1) / static_cast<double>(options.permutations + 1);
  return result;
}

} // namespace leakproof
