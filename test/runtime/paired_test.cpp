#include "leakproof/paired.h"

#include "leakproof/reports.h"
#include "leakproof/summary.h"
#include "runtime/core/statistics.h"
#include "test/runtime/support.h"

namespace leakproof::test {
namespace {

using testing::HasSubstr;

Comparison compare(std::size_t onlyA, std::size_t onlyB, std::uint64_t seed = 0) {
  return comparePredictions(
      Vector(300), sequence(300, [&](std::size_t i) { return i >= onlyA && i < onlyA + onlyB; }),
      sequence(300, [&](std::size_t i) { return i < onlyA; }), {{{seed}}});
}

TEST(Paired, OneAgainstSixOf300TouchesZeroAndIsNoWin) {
  const Comparison result = compare(1, 6);
  EXPECT_EQ(result.onlyA, Indices{0});
  EXPECT_EQ(result.onlyB, (Indices{1, 2, 3, 4, 5, 6}));
  EXPECT_NEAR(result.difference, -5.0 / 300, 1e-15);
  EXPECT_EQ(result.high, 0);
  EXPECT_NEAR(result.low, -10.5 / 300, 1.0 / 300);
  EXPECT_THAT(report::sentence(result), HasSubstr("do not show that either is better"));
  for (std::uint64_t seed = 0; seed < 50; ++seed)
    EXPECT_EQ(compare(1, 6, seed).winner, Winner::Neither);
}

TEST(Paired, AWinNeedsBothTheIntervalAndTheSignTest) {
  EXPECT_GT(compare(5, 0).low, 0);
  EXPECT_EQ(compare(5, 0).winner, Winner::Neither);
  EXPECT_EQ(compare(20, 3).winner, Winner::A);
  EXPECT_THAT(report::sentence(compare(3, 20)), HasSubstr("B is better"));
  EXPECT_EQ(compare(0, 0).low, 0);
  EXPECT_EQ(compare(300, 0).low, 1);
  EXPECT_THAT(render(report::describe(compare(300, 0))), HasSubstr("the first 50 of 300"));
}

TEST(Paired, IntervalHasTheWidthThatTheoryGives) {
  Random random(1);
  const std::vector<std::function<double(std::size_t)>> kinds = {
      [&](std::size_t) { return random.normal(); },
      [&](std::size_t i) { return i % 4 ? 0 : 1 + random.normal(); },
      [&](std::size_t) { return std::floor(random.uniform() * 2.4) - 1; }};
  for (const auto& kind : kinds) {
    const Vector gaps = sequence(5001, kind);
    const Summary summary = summarize(gaps);
    const double half = 1.96 * summary.deviation / std::sqrt(5001);
    const PairedDifference result = pairedBootstrap(gaps, Vector(5001), {{0, 1}});
    EXPECT_NEAR(result.low, summary.mean - half, 0.07 * half);
    EXPECT_NEAR(result.high, summary.mean + half, 0.07 * half);
    EXPECT_EQ(pairedBootstrap(gaps, Vector(5001), {{0, 4}}).low, result.low);
  }
}

TEST(Paired, RoundsAreAsGoodAsIndependent) {
  // Sorted values are the worst case for rounds that share their draws.
  const Vector gaps = sequence(300, [](std::size_t i) { return i; });
  const double error = summarize(gaps).deviation / std::sqrt(300);
  const Summary low = summarize(sequence(300, [&](std::size_t seed) {
    return (pairedBootstrap(gaps, Vector(300), {{seed}}).low - 149.5) / error;
  }));
  EXPECT_NEAR(low.mean, -1.96, 0.01);
  // The standard error of a normal's 2.5% quantile from 5,000 independent draws.
  EXPECT_NEAR(low.deviation, std::sqrt(0.025 * 0.975 / 5000) / 0.0584, 0.006);
}

TEST(Paired, BinomialDrawsFollowTheirDistribution) {
  Random random(2);
  for (const auto& [trials, chance] :
       {std::pair<std::size_t, double>{1, 0.5}, {7, 0.14}, {12, 0.97}, {300, 0.02}}) {
    constexpr int draws = 40000;
    Vector seen(trials + 1);
    for (int i = 0; i < draws; ++i) seen.at(drawBinomial(random, trials, chance)) += 1;
    for (std::size_t k = 0; k <= trials; ++k) {
      const double expected = draws * std::exp(logChoose(trials, k)) * std::pow(chance, k) *
                              std::pow(1 - chance, trials - k);
      EXPECT_NEAR(seen[k], expected, 4 * std::sqrt(expected) + 1) << k << " of " << trials;
    }
  }
}

TEST(Paired, RowNumbersSurviveMissingTargets) {
  const Comparison result = comparePredictions({NAN, 1, 1}, {0, 1, 1}, {1, 1, 0});
  EXPECT_EQ(result.onlyA, Indices{2});
  EXPECT_EQ(result.rows.missing, 1u);
}

TEST(Paired, BadInputNamesTheCause) {
  EXPECT_REFUSED(pairedBootstrap({1, 2}, {1}), "sizes differ");
  EXPECT_REFUSED(pairedBootstrap({}, {}), "empty");
  EXPECT_REFUSED(pairedBootstrap({1, NAN}, {1, 2}), "NaN");
  EXPECT_REFUSED(pairedBootstrap({1, 2}, {1, 2}, {{}, 5000, 95}), "between 0 and 1");
}

} // namespace
} // namespace leakproof::test
