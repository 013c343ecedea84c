#include "leakproof/baselines.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/core/statistics.h"
#include "runtime/selection/fitting.h"
#include "runtime/selection/usable_rows.h"

namespace leakproof {
namespace {

double meanScore(const Metric& metric, const std::vector<Scored>& folds) {
  const std::string name = "pipeline";
  std::vector<double> scores;
  for (const Scored& fold : folds) scores.push_back(measure(metric, fold, {name, scores.size()}));
  return summarize(scores).mean;
}

/// The mean score when truths are dealt out again at random. With no leak, the real pairing within
/// a fold is just one more such deal, whatever the metric and the model.
double chanceScore(const Metric& metric, std::vector<Scored> folds, Random& random) {
  constexpr int deals = 20;
  // A fold of one row has nothing to re-pair, so leave-one-out is pooled.
  const bool pool = std::all_of(folds.begin(), folds.end(),
                                [](const Scored& fold) { return fold.truth.size() == 1; });
  require(!pool || folds.size() > 1, "the pipeline holds out one row only: at least 2 are needed");
  double sum = 0;
  for (int deal = 0; deal < deals; ++deal) {
    for (std::size_t fold = 0; fold < folds.size(); ++fold) {
      if (pool)
        std::swap(folds[fold].truth[0], folds[random.below(fold + 1)].truth[0]);
      else
        random.shuffle(folds[fold].truth);
    }
    sum += meanScore(metric, folds);
  }
  return sum / deals;
}

std::uint64_t hashOf(const std::vector<Scored>& folds) {
  std::uint64_t hash = 0;
  for (const Scored& fold : folds) {
    for (const std::size_t row : fold.rows) hash = Random(hash, row).next();
    hash = hashOfValues(fold.prediction.values, hashOfValues(fold.truth, hash));
  }
  return hash;
}

/// Drops the rows without a truth, which re-pairing must not move.
void dropMissing(Scored& fold, const std::optional<double>& marker) {
  requireSameRows("truth", fold.truth.size(), "predictions", fold.prediction.values.size());
  const Indices kept = rowsWithTarget(fold.truth, marker);
  if (kept.size() == fold.truth.size()) return;
  fold.truth = Values(fold.truth).select(kept);
  fold.prediction.values = Values(fold.prediction.values).select(kept);
}

} // namespace

HeldOut::HeldOut(Evaluation evaluation) : folds(std::move(evaluation.models.at(0).folds)) {}

HeldOut::HeldOut(const Values& truth, const Values& predicted)
    : folds{{.truth = truth.toVector(), .prediction = Prediction(predicted)}} {}

ShuffledLabelTest shuffledLabelTest(const Dataset& data, const Pipeline& pipeline,
                                    const ShuffledLabelOptions& options) {
  require(data.task != Task::Clustering && !data.targets.empty(),
          "the targets are empty: there are no labels to shuffle");
  require(options.shuffles >= 10, "at least 10 shuffles are needed, not {}", options.shuffles);
  require(options.level > 0 && options.level < 1, "the level is {}: it must be between 0 and 1",
          options.level);
  usableRows(data);
  const Indices rows = rowsWithTarget(data.targets, data.missingTarget);
  const std::vector<double> labels = data.targets.select(rows);
  require(std::adjacent_find(labels.begin(), labels.end(), std::not_equal_to()) != labels.end(),
          "there is one class only: every target is {}", labels[0]);
  const Metric metric = options.metric.value_or(metric::usualFor(data.task));

  ShuffledLabelTest result{.metric = metric.name,
                           .shuffled = std::vector<double>(options.shuffles)};
  std::vector<double> chances(options.shuffles), excesses(options.shuffles);
  std::vector<std::uint64_t> hashes(options.shuffles + 1);
  parallelFor(options.shuffles + 1, options, [&](std::size_t job) {
    Random random(~options.seed, job);
    Dataset labelled = data;
    if (job > 0) {
      std::vector<double> targets = data.targets.toVector(), moved = labels;
      random.shuffle(moved);
      for (std::size_t i = 0; i < rows.size(); ++i) targets[rows[i]] = moved[i];
      labelled.targets = std::move(targets);
    }
    std::vector<Scored> folds = pipeline(labelled).folds;
    for (Scored& fold : folds) dropMissing(fold, data.missingTarget);
    hashes[job] = hashOf(folds);
    const double score = meanScore(metric, folds);
    if (job == 0) {
      result.score = score;
      return;
    }
    result.shuffled[job - 1] = score;
    chances[job - 1] = chanceScore(metric, std::move(folds), random);
    excesses[job - 1] = merit(metric, score - chances[job - 1]);
  });

  const bool unmoved =
      std::adjacent_find(hashes.begin(), hashes.end(), std::not_equal_to()) == hashes.end();
  require(!unmoved,
          "the pipeline gave the same rows, truth and predictions for every shuffle: it must "
          "take the targets from its argument");
  result.chance = summarize(chances).mean;
  const Summary excess = summarize(excesses);
  // A constant predictor's excess is rounding error, which can have one sign throughout.
  if (excess.mean > 1e-9 * std::abs(result.chance)) {
    const std::size_t freedom = options.shuffles - 1;
    result.pValue = studentTail(
        excess.mean / excess.deviation * std::sqrt(static_cast<double>(freedom)), freedom);
  }
  result.beatsChance = result.pValue <= options.level;
  return result;
}

} // namespace leakproof
