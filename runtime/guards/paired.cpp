#include "leakproof/paired.h"

#include "leakproof/summary.h"
#include "runtime/core/parallel.h"
#include "runtime/core/statistics.h"
#include "runtime/metrics/scored_rows.h"

#include <ostream>

namespace leakproof {
namespace {

/// How many rounds share one list of drawn positions.
constexpr std::size_t lanes = 16;
using Sums = std::array<double, lanes>;

/// Resamples `lanes` times at once: round j takes the value j places after each drawn position.
/// Every round is an exact resample, and as the values are shuffled first the rounds are as good as
/// independent, while a draw and its cache miss are paid once for all of them.
class Resampler {
public:
  Resampler(std::vector<double> values, Random random)
      : size_(values.size()), ring_(std::move(values)) {
    random.shuffle(ring_);
    ring_.resize(size_ + lanes);
    for (std::size_t lane = 0; lane < lanes; ++lane) ring_[size_ + lane] = ring_[lane];
  }

  Sums sums(Random random) const {
    Sums sums = {};
    for (std::size_t draw = 0; draw < size_; ++draw) {
      const double* window = &ring_[random.below(size_)];
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += window[lane];
    }
    return sums;
  }

private:
  std::size_t size_;
  std::vector<double> ring_;
};

/// Differences that are all `step`, 0 or `-step`.
struct Signs {
  std::size_t rows = 0, wins = 0, losses = 0;
  double step = 0;

  /// Only how many of each are drawn matters, which takes two draws however many rows there are.
  Sums sums(Random random) const {
    const auto differing = static_cast<double>(wins + losses);
    Sums sums;
    for (double& sum : sums) {
      const std::size_t drawn = drawBinomial(random, rows, differing / static_cast<double>(rows));
      const std::size_t won = drawBinomial(random, drawn, static_cast<double>(wins) / differing);
      sum = step * (static_cast<double>(won) - static_cast<double>(drawn - won));
    }
    return sums;
  }
};

std::optional<Signs> signsOf(const std::vector<double>& gaps) {
  Signs signs{gaps.size()};
  for (const double gap : gaps) {
    if (gap == 0) continue;
    if (signs.step != 0 && std::abs(gap) != signs.step) return std::nullopt;
    signs.step = std::abs(gap);
    ++(gap > 0 ? signs.wins : signs.losses);
  }
  return signs;
}

template <class Source>
std::vector<double> resampledMeans(const Source& source, std::size_t rows,
                                   const BootstrapOptions& options) {
  const std::size_t groups = (options.rounds + lanes - 1) / lanes;
  // Enough work in each batch to be worth a thread.
  const std::size_t batch = std::max<std::size_t>(4, 200'000 / rows);
  std::vector<double> means(groups * lanes);
  parallelFor((groups + batch - 1) / batch, options, [&](std::size_t part) {
    for (std::size_t group = part * batch; group < std::min(groups, (part + 1) * batch); ++group) {
      const Sums sums = source.sums(Random(options.seed, group + 1));
      for (std::size_t lane = 0; lane < lanes; ++lane)
        means[group * lanes + lane] = sums[lane] / static_cast<double>(rows);
    }
  });
  means.resize(options.rounds);
  return means;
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

  const std::vector<double> a = scoresA.toVector(), b = scoresB.toVector();
  std::vector<double> gaps(rows);
  std::transform(a.begin(), a.end(), b.begin(), gaps.begin(), std::minus());
  const std::optional<Signs> signs = signsOf(gaps);
  constexpr std::size_t countingPaysFrom = 4000;
  const std::vector<double> means =
      signs && rows >= countingPaysFrom
          ? resampledMeans(*signs, rows, options)
          : resampledMeans(Resampler(std::move(gaps), Random(options.seed)), rows, options);

  const double tail = (1 - options.confidence) / 2;
  PairedDifference result{.meanA = summarize(a).mean,
                          .meanB = summarize(b).mean,
                          .low = quantile(means, tail),
                          .high = quantile(means, 1 - tail),
                          .confidence = options.confidence};
  result.difference = result.meanA - result.meanB;
  if (signs) result.signTest = signTest(signs->wins, signs->losses);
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
