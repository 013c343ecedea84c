#include "leakproof/data_checks.h"

#include "runtime/core/input.h"
#include "runtime/core/parallel.h"
#include "runtime/core/statistics.h"
#include "runtime/selection/usable_rows.h"

#include <algorithm>
#include <map>
#include <span>

namespace leakproof {
namespace {

/// A row's value of one feature, and its target.
using Point = std::pair<double, double>;
using Points = std::span<const Point>;

/// Calls `predict(run, window)` for each run of equal values. The window is the run, widened by
/// the nearest whole runs until each of its rows has `neighbours` others.
template <class Predict>
void forEachWindow(Points sorted, std::size_t neighbours, Predict predict) {
  Indices starts;
  for (std::size_t i = 0; i < sorted.size(); ++i)
    if (i == 0 || sorted[i].first != sorted[i - 1].first) starts.push_back(i);
  const std::size_t runs = starts.size();
  starts.push_back(sorted.size());
  const auto slice = [&](std::size_t from, std::size_t to) {
    return sorted.subspan(starts[from], starts[to] - starts[from]);
  };
  for (std::size_t run = 0; run < runs; ++run) {
    const auto gap = [&](std::size_t other) {
      return std::abs(sorted[starts[other]].first - sorted[starts[run]].first);
    };
    std::size_t from = run, to = run + 1;
    while (starts[to] - starts[from] <= neighbours && (from > 0 || to < runs)) {
      if (to == runs || (from > 0 && gap(from - 1) <= gap(to)))
        --from;
      else
        ++to;
    }
    predict(slice(run, run + 1), slice(from, to));
  }
}

/// Each point's target as its neighbours vote, in the order of the points.
std::vector<double> voteOfNeighbours(Points sorted, std::size_t neighbours) {
  std::vector<double> predicted;
  std::map<double, std::size_t> votes;
  forEachWindow(sorted, neighbours, [&](Points run, Points window) {
    votes.clear();
    for (const Point& point : window) ++votes[point.second];
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (i > 0 && run[i].second == run[i - 1].second) {
        predicted.push_back(predicted.back());
        continue;
      }
      --votes[run[i].second];
      predicted.push_back(std::max_element(votes.begin(), votes.end(), [](auto& a, auto& b) {
                            return a.second < b.second;
                          })->first);
      ++votes[run[i].second];
    }
  });
  return predicted;
}

std::vector<double> meanOfNeighbours(Points sorted) {
  std::vector<double> predicted;
  forEachWindow(sorted, 2, [&](Points run, Points window) {
    double sum = 0;
    for (const Point& point : window) sum += point.second;
    for (const Point& point : run)
      predicted.push_back((sum - point.second) / static_cast<double>(window.size() - 1));
  });
  return predicted;
}

/// Roughly, the log of the chance that a random order puts each class together but for `errors`.
double logChanceOfSeparation(const ClassBalance& balance, std::size_t errors) {
  const std::size_t rows = balance.rows.scored, classes = balance.classes.size();
  double chance = logFactorial(classes) - logFactorial(rows) + logChoose(rows, errors) +
                  static_cast<double>(errors) * std::log(static_cast<double>(classes - 1));
  for (const double count : balance.counts) chance += logFactorial(static_cast<std::size_t>(count));
  return chance;
}

struct Strength {
  double score = 0, logChance = 0;
};

Strength asClassifier(Points sorted, const std::vector<double>& truth,
                      const ClassBalance& balance) {
  // The rarest class must be able to win a vote.
  const auto rarest =
      static_cast<std::size_t>(*std::min_element(balance.counts.begin(), balance.counts.end()));
  const ClassificationReport report = classificationReport(
      truth, voteOfNeighbours(sorted, std::clamp<std::size_t>(rarest - 1, 1, 5)));
  // A class of one row has no other to be predicted from, and says nothing about the feature.
  double recall = 0, classes = 0, errors = 0;
  for (const ClassScores& scores : report.classes) {
    if (scores.support < 2) continue;
    recall += scores.recall;
    errors += scores.falseNegatives;
    ++classes;
  }
  return {classes < 2 ? 0 : recall / classes,
          logChanceOfSeparation(balance, static_cast<std::size_t>(errors))};
}

Strength asRegressor(Points sorted, const std::vector<double>& truth) {
  const double r2 = regressionReport(truth, meanOfNeighbours(sorted)).r2;
  // The tail of R² for a fit that spends half of the rows' degrees of freedom.
  return {r2, static_cast<double>(truth.size() - 2) / 4 * std::log1p(-r2)};
}

} // namespace

Giveaways findGiveaways(const Samples& features, const Values& targets,
                        const GiveawayOptions& options) {
  Dataset data(features, targets, options.task);
  data.missingTarget = options.missingTarget;
  return findGiveaways(data, options);
}

Giveaways findGiveaways(const Dataset& data, const GiveawayOptions& options) {
  require(data.task != Task::Clustering, "clustering has no target for a feature to give away");
  require(options.threshold > 0 && options.threshold <= 1,
          "the threshold is {}: it must be in (0, 1]", options.threshold);
  const auto [rows, missing] = learnableRows(data);
  requireFinite(data.features, rows, "the features");
  require(rows.size() >= 3, "only {} rows have a target: at least 3 are needed", rows.size());
  const Samples& features = data.features;
  const std::vector<double> known = data.targets.select(rows);
  const bool classifying = data.task == Task::Classification;
  const ClassBalance balance = classifying ? classBalance(known) : ClassBalance{};
  require(std::adjacent_find(known.begin(), known.end(), std::not_equal_to()) != known.end(),
          "the target is constant: it is {} in every row", known[0]);

  std::vector<Strength> strengths(features.columns());
  parallelFor(features.columns(), options, [&](std::size_t column) {
    const std::vector<double> cells = features.column(column).select(rows);
    std::vector<Point> points;
    for (std::size_t i = 0; i < rows.size(); ++i) points.emplace_back(cells[i], known[i]);
    std::sort(points.begin(), points.end());
    std::vector<double> truth;
    for (const Point& point : points) truth.push_back(point.second);
    strengths[column] =
        classifying ? asClassifier(points, truth, balance) : asRegressor(points, truth);
  });

  Giveaways result{{rows.size(), missing}, data.task};
  const double logLevel = std::log(0.01 / static_cast<double>(features.columns()));
  for (const Strength& strength : strengths) {
    if (strength.score >= options.threshold && strength.logChance < logLevel)
      result.features.push_back(result.scores.size());
    result.scores.push_back(strength.score);
  }
  std::sort(result.features.begin(), result.features.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(-result.scores[a], a) < std::pair(-result.scores[b], b);
  });
  return result;
}

} // namespace leakproof
