#include "leakproof/metrics.h"

#include "runtime/metrics/class_table.h"
#include "runtime/metrics/scored_rows.h"

namespace leakproof {
namespace {

struct Tally {
  double truePositives = 0, falsePositives = 0, falseNegatives = 0;
};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

Averages scoresOf(const Tally& tally) {
  const double hits = tally.truePositives;
  return {ratio(hits, hits + tally.falsePositives), ratio(hits, hits + tally.falseNegatives),
          ratio(2 * hits, 2 * hits + tally.falsePositives + tally.falseNegatives)};
}

template <class Weight>
Averages average(const std::vector<ClassScores>& classes, Weight weightOf) {
  Averages sum;
  double total = 0;
  for (const ClassScores& scores : classes) {
    const double weight = weightOf(scores);
    sum.precision += weight * scores.precision;
    sum.recall += weight * scores.recall;
    sum.f1 += weight * scores.f1;
    total += weight;
  }
  return {ratio(sum.precision, total), ratio(sum.recall, total), ratio(sum.f1, total)};
}

/// Everything but the Hamming loss, which single-label and multi-label data count differently.
ClassificationReport reportOf(const std::map<Label, Tally>& tallies, const ScoredTotal& total,
                              double right) {
  ClassificationReport report{.rows = total.rows, .accuracy = right / total.weight};
  Tally pooled;
  for (const auto& [label, tally] : tallies) {
    const Averages scores = scoresOf(tally);
    const double support = tally.truePositives + tally.falseNegatives;
    report.classes.push_back({label, scores.precision, scores.recall, scores.f1, support,
                              tally.truePositives, tally.falsePositives,
                              std::max(0.0, total.weight - support - tally.falsePositives),
                              tally.falseNegatives});
    pooled.truePositives += tally.truePositives;
    pooled.falsePositives += tally.falsePositives;
    pooled.falseNegatives += tally.falseNegatives;
  }
  report.micro = scoresOf(pooled);
  report.macro = average(report.classes, [](const ClassScores&) { return 1.0; });
  report.weighted = average(report.classes, [](const ClassScores& c) { return c.support; });
  report.balancedAccuracy = average(report.classes, [](const ClassScores& c) {
                              return c.support > 0 ? 1.0 : 0.0;
                            }).recall;
  return report;
}

bool isSet(double cell, const char* what, std::size_t row) {
  require(cell == 0 || cell == 1, "row {} of {} holds {}: multi-label data is 0 or 1, never NaN",
          row, what, cell);
  return cell == 1;
}

} // namespace

double accuracy(const Values& truth, const Values& predicted, const MetricOptions& options) {
  double right = 0;
  const ScoredTotal total = forEachScoredRow(truth, predicted, options, [&](const ScoredRow& row) {
    right += row.weight * (row.trueLabel() == row.predictedLabel());
  });
  return right / total.weight;
}

ConfusionMatrix confusionMatrix(const Values& truth, const Values& predicted,
                                const MetricOptions& options) {
  constexpr std::size_t classLimit = 5000;
  ClassTable<std::size_t> position;
  forEachScoredRow(truth, predicted, options, [&](const ScoredRow& row) {
    position[row.trueLabel()] = position[row.predictedLabel()] = 0;
    require(position.entries().size() <= classLimit,
            "a confusion matrix holds at most {} classes; classificationReport has no limit",
            classLimit);
  });
  ConfusionMatrix matrix;
  for (const auto& [label, unused] : position.entries()) {
    position[label] = matrix.classes.size();
    matrix.classes.push_back(label);
  }
  matrix.counts.assign(matrix.classes.size(), std::vector<double>(matrix.classes.size()));
  forEachScoredRow(truth, predicted, options, [&](const ScoredRow& row) {
    matrix.counts[position[row.trueLabel()]][position[row.predictedLabel()]] += row.weight;
  });
  return matrix;
}

ClassificationReport classificationReport(const Values& truth, const Values& predicted,
                                          const MetricOptions& options) {
  ClassTable<Tally> tallies;
  double right = 0;
  const ScoredTotal total = forEachScoredRow(truth, predicted, options, [&](const ScoredRow& row) {
    // Arithmetic rather than a branch, which would be mispredicted as often as the model is wrong.
    const double hit = row.weight * static_cast<int>(row.truth == row.predicted);
    Tally& actual = tallies[row.trueLabel()];
    actual.truePositives += hit;
    actual.falseNegatives += row.weight - hit;
    tallies[row.predictedLabel()].falsePositives += row.weight - hit;
    right += hit;
  });
  ClassificationReport report = reportOf(tallies.entries(), total, right);
  report.hammingLoss = (total.weight - right) / total.weight;
  return report;
}

ClassificationReport multilabelReport(const Samples& truth, const Samples& predicted,
                                      const MetricOptions& options) {
  requireSameRows("truth", truth.rows(), "predictions", predicted.rows());
  const std::size_t labels = truth.columns();
  require(labels == predicted.columns(), "the sizes differ: {} true labels against {} predicted",
          labels, predicted.columns());
  require(labels > 0, "the input is empty: there are no labels to score");

  std::vector<double> present(truth.rows());
  for (std::size_t row = 0; row < truth.rows(); ++row)
    for (std::size_t label = 0; label < labels; ++label)
      if (isMissing(truth(row, label), options.missingTarget)) present[row] = NAN;

  ClassTable<Tally> tallies;
  double right = 0, wrongLabels = 0;
  const ScoredTotal total =
      forEachScoredRow(present, present, {options.weights}, [&](const ScoredRow& row) {
        std::size_t wrong = 0;
        for (std::size_t label = 0; label < labels; ++label) {
          const bool actual = isSet(truth(row.index, label), "the truth", row.index);
          const bool guess = isSet(predicted(row.index, label), "the predictions", row.index);
          Tally& tally = tallies[static_cast<Label>(label)];
          if (actual) (guess ? tally.truePositives : tally.falseNegatives) += row.weight;
          if (guess && !actual) tally.falsePositives += row.weight;
          wrong += actual != guess;
        }
        if (wrong == 0) right += row.weight;
        wrongLabels += row.weight * static_cast<double>(wrong);
      });
  ClassificationReport report = reportOf(tallies.entries(), total, right);
  report.hammingLoss = wrongLabels / (total.weight * static_cast<double>(labels));
  return report;
}

ClassBalance classBalance(const Values& labels, const MetricOptions& options) {
  ClassTable<double> counts;
  ClassBalance balance;
  balance.rows = forEachScoredRow(labels, labels, options, [&](const ScoredRow& row) {
                   if (row.weight > 0) counts[row.trueLabel()] += row.weight;
                 }).rows;
  for (const auto& [label, count] : counts.entries()) {
    balance.classes.push_back(label);
    balance.counts.push_back(count);
  }
  const auto most = std::max_element(balance.counts.begin(), balance.counts.end());
  const auto least = std::min_element(balance.counts.begin(), balance.counts.end());
  balance.largest = balance.classes[most - balance.counts.begin()];
  balance.smallest = balance.classes[least - balance.counts.begin()];
  balance.ratio = *most / *least;
  balance.imbalanced = balance.ratio > 10;
  if (balance.imbalanced)
    balance.advice = fmt::format(
        "The classes are imbalanced: class {} has {:.1f} times the rows of class {} ({:.10g} "
        "against "
        "{:.10g}). Collect more rows for the rare classes, or use fewer for the common ones.",
        balance.largest, balance.ratio, balance.smallest, *most, *least);
  return balance;
}

} // namespace leakproof
