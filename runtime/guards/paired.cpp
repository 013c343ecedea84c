#include "leakproof/paired.h"

#include "leakproof/summary.h"
#include "runtime/core/parallel.h"
#include "runtime/core/statistics.h"
#include "runtime/metrics/scored_rows.h"

#include <ostream>

namespace leakproof {
namespace {

/// The sum of `draws` of the values, drawn with replacement.
double sumOfDraws(const std::vector<double>& values, std::size_t draws, Random random) {
  // The low half of a 128-bit product is still uniform, so one random word gives two rows. Four
  // sums keep the additions from waiting on each other.
  __extension__ using Wide = unsigned __int128;
  const Wide size = values.size();
  const auto addTwo = [&](double& first, double& second) {
    const Wide product = random.next() * size;
    first += values[static_cast<std::size_t>(product >> 64)];
    second += values[static_cast<std::size_t>(static_cast<std::uint64_t>(product) * size >> 64)];
  };
  double sums[4] = {};
  for (; draws >= 4; draws -= 4) {
    addTwo(sums[0], sums[1]);
    addTwo(sums[2], sums[3]);
  }
  for (; draws > 0; --draws) sums[0] += values[random.below(values.size())];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

} // namespace

PairedDifference pairedBootstrap(const Values& scoresA, const Values& scoresB,
                                 const BootstrapOptions& options) {
  requireSameRows("A's scores", scoresA.size(), "B's", scoresB.size());
  requireFinite(scoresA, "A's scores");
  requireFinite(scoresB, "B's scores");
  const std::size_t rows = scoresA.size();
  require(rows > 0, "the input is empty: there are no rows to compare");
  require(rows > 1, "a bootstrap needs at least 2 rows");
  require(options.rounds >= 100, "a bootstrap needs at least 100 rounds, not {}", options.rounds);
  require(options.confidence > 0 && options.confidence < 1,
          "the confidence is {}: it must be between 0 and 1", options.confidence);

  // Rows on which the models agree add nothing, so only how many of the others are drawn matters.
  const std::vector<double> a = scoresA.toVector(), b = scoresB.toVector();
  std::vector<double> gaps;
  for (std::size_t row = 0; row < rows; ++row)
    if (a[row] != b[row]) gaps.push_back(a[row] - b[row]);
  const double step = gaps.empty() ? 0 : std::abs(gaps[0]);
  const auto wins = static_cast<std::size_t>(std::count(gaps.begin(), gaps.end(), step));
  const auto losses = static_cast<std::size_t>(std::count(gaps.begin(), gaps.end(), -step));
  const bool signsOnly = wins + losses == gaps.size();
  const auto differing = static_cast<double>(gaps.size());

  constexpr std::size_t batch = 250;
  std::vector<double> means(options.rounds);
  parallelFor((options.rounds + batch - 1) / batch, options, [&](std::size_t part) {
    for (std::size_t round = part * batch; round < std::min(options.rounds, (part + 1) * batch);
         ++round) {
      Random random(options.seed, round);
      const std::size_t draws = drawBinomial(random, rows, differing / static_cast<double>(rows));
      if (draws == 0) continue;
      const auto signedSum = [&] {
        const std::size_t won = drawBinomial(random, draws, static_cast<double>(wins) / differing);
        return step * (static_cast<double>(won) - static_cast<double>(draws - won));
      };
      means[round] =
          (signsOnly ? signedSum() : sumOfDraws(gaps, draws, random)) / static_cast<double>(rows);
    }
  });

  const double tail = (1 - options.confidence) / 2;
  PairedDifference result{.meanA = summarize(a).mean,
                          .meanB = summarize(b).mean,
                          .low = quantile(means, tail),
                          .high = quantile(means, 1 - tail),
                          .confidence = options.confidence};
  result.difference = result.meanA - result.meanB;
  if (signsOnly) result.signTest = signTest(wins, losses);
  if (result.signTest.value_or(0) <= 2 * tail && (result.low > 0 || result.high < 0))
    result.winner = result.low > 0 ? Winner::A : Winner::B;
  return result;
}

Comparison comparePredictions(const Values& truth, const Values& predictedA,
                              const Values& predictedB, const ComparisonOptions& options) {
  Comparison result{{}, options.nameA, options.nameB};
  Indices rows;
  const auto rightRows = [&](const Values& predicted) {
    std::vector<double> right;
    rows.clear();
    result.rows =
        forEachScoredRow(truth, predicted, {{}, options.missingTarget}, [&](const ScoredRow& row) {
          rows.push_back(row.index);
          right.push_back(row.trueLabel() == row.predictedLabel());
        }).rows;
    return right;
  };
  const std::vector<double> a = rightRows(predictedA), b = rightRows(predictedB);
  for (std::size_t i = 0; i < rows.size(); ++i)
    if (a[i] != b[i]) (a[i] > b[i] ? result.onlyA : result.onlyB).push_back(rows[i]);
  static_cast<PairedDifference&>(result) = pairedBootstrap(a, b, options);
  return result;
}

std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
  return out << comparison.nameA << " against " << comparison.nameB;
}

} // namespace leakproof
