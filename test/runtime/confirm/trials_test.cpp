#include "leakproof/run.h"
#include "runtime/confirm/row_map.h"
#include "runtime/confirm/sequential.h"
#include "runtime/confirm/tags.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace leakproof::confirm {
namespace {

/// The mean and the deviation of `total` over every pairing of the round's truths.
std::pair<double, double> overAllPairings(Round round, const std::function<double(Round&)>& total) {
  const Numbers truths = round.truth;
  Indices order = upTo(truths.size());
  double count = 0, sum = 0, squares = 0;
  do {
    for (std::size_t i = 0; i < order.size(); ++i) round.truth[i] = truths[order[i]];
    const double value = total(round);
    count += 1;
    sum += value;
    squares += value * value;
  } while (std::ranges::next_permutation(order).found);
  return {sum / count, std::sqrt(squares / count - sum * sum / count / count)};
}

TEST(Chance, KnowingEachOutputsLevelIsNoLead) {
  Random random(3);
  Round byRow, byOutput;
  for (int i = 0; i < 120; ++i)
    for (const auto& [round, level] : {std::pair{&byRow, i % 3}, {&byOutput, i / 40}}) {
      round->truth.push_back(10 * level + random.normal());
      round->predicted.push_back(10 * level + random.normal());
    }
  const Scoring scoring(Task::Regression);
  for (const Round& round : {byRow, byOutput}) {
    EXPECT_GT(scoring.excess({round}).z, 9);
    EXPECT_LT(scoring.excess({round}, 3).z, 3);
    EXPECT_GT(scoring.excess({{round.truth, round.truth}}, 3).z, 9);
  }
}

TEST(Chance, IsTheMeanAccuracyOverAllPairings) {
  const Round round{{0, 0, 0, 1, 1, 2, 2}, {0, 0, 1, 1, 1, 1, 2}};
  const Scoring scoring(round, true);
  const auto [mean, deviation] =
      overAllPairings(round, [&](Round& each) { return scoring.score({each}); });
  const Excess excess = scoring.excess({round});
  EXPECT_NEAR(excess.chance, mean, 1e-9);
  EXPECT_NEAR(excess.z, (5.0 / 7 - mean) / deviation, 1e-6);
}

TEST(Chance, IsTheMeanSquaredErrorOverAllPairings) {
  const Round round{{1.5, 2, 7, 3, 4.5, 9}, {1, 3, 5.5, 3, 6, 7}};
  const Scoring scoring(round, false);
  ASSERT_EQ(scoring.task(), Task::Regression);
  const auto [mean, deviation] =
      overAllPairings(round, [&](Round& each) { return std::pow(scoring.score({each}), 2); });
  const Excess excess = scoring.excess({round});
  EXPECT_NEAR(excess.chance, std::sqrt(mean), 1e-9);
  EXPECT_NEAR(excess.z, (mean - excess.score * excess.score) / deviation, 1e-6);
}

TEST(Scoring, CountsHitsWhereOnlyTheSignOfAQuantityIsPredicted) {
  Round round;
  for (int i = -20; i < 20; ++i) {
    round.truth.push_back(i + 0.5);
    round.predicted.push_back(i < 10 ? -1 : 1);
  }
  const Scoring scoring(round, false);
  EXPECT_DOUBLE_EQ(scoring.score(scoring.read({round})), 0.75);
}

TEST(Chance, AConstantAnswerNeverLeads) {
  const Round round{{0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, Numbers(10, 0)};
  const Excess excess = Scoring(round, true).excess({round});
  EXPECT_NEAR(excess.chance, 0.9, 1e-9);
  EXPECT_EQ(excess.z, 0);
}

template <class Outcome, class Test>
auto runToTheEnd(const std::function<Outcome()>& draw, Test test) {
  Series<Outcome> series;
  while (series.size() < test(series).needs) series.emplace(series.size(), draw());
  return test(series);
}

TEST(Sequential, ChanceIsRarelyBeatenByNoiseAndSoonByALeak) {
  Random random(1);
  int alarms = 0;
  for (int run = 0; run < 2000; ++run)
    alarms +=
        runToTheEnd<Excess>([&] { return Excess{.z = 1.4 * random.normal()}; }, testAgainstChance)
            .isShown == true;
  EXPECT_LE(alarms, 5);
  const ChanceTest leak =
      runToTheEnd<Excess>([&] { return Excess{.z = 7 + random.normal()}; }, testAgainstChance);
  EXPECT_EQ(leak.isShown, true);
  EXPECT_EQ(leak.trials, 6U);
}

TEST(Sequential, LaterTrialsDoNotChangeTheAnswerAndMissingOnesAreAskedFor) {
  Series<Excess> series;
  for (std::size_t trial = 0; trial < mostShuffles; ++trial)
    series[trial] = Excess{.z = trial < 12 ? 0.0 : 9.0};
  EXPECT_EQ(testAgainstChance(series).isShown, false);
  series.erase(7);
  EXPECT_EQ(testAgainstChance(series).needs, 12U);
  EXPECT_EQ(testAgainstChance(series).isShown, std::nullopt);
}

TEST(Sequential, TooManyFailuresGiveNoAnswer) {
  Series<Excess> series{{0, std::nullopt}, {1, std::nullopt}};
  for (std::size_t trial = 2; trial < 6; ++trial) series[trial] = Excess{.z = 9};
  EXPECT_EQ(testAgainstChance(series).isShown, std::nullopt);
  EXPECT_EQ(testAgainstChance(series).needs, 0U);
}

TEST(Sequential, AnEffectMustBeLargeEnoughAndInTheRightDirection) {
  const auto isShown = [](Pair pair, Task task) {
    return runToTheEnd<Pair>([&] { return pair; },
                             [&](const Series<Pair>& all) { return testEffect(all, task, 0.25); })
        .isShown;
  };
  EXPECT_EQ(isShown({0.9, 0.6}, Task::Classification), true);
  EXPECT_EQ(isShown({0.9005, 0.9}, Task::Classification), false);
  EXPECT_EQ(isShown({0.9, 0.6}, Task::Regression), false);
  EXPECT_EQ(isShown({0.6, 0.9}, Task::Regression), true);
}

TEST(Tags, SurviveScalingInEitherDirectionButNotSquashing) {
  const auto readThrough = [](const std::function<double(double)>& change) {
    Numbers values;
    for (std::size_t row = 0; row < 50; ++row) values.push_back(change(tagFor(row * 7 % 50)));
    return readTags(values, 50, 1);
  };
  for (const double factor : {1.0, 0.003, -2.0})
    EXPECT_EQ(readThrough([&](double tag) { return factor * tag + 4; })
                  .value_or(std::vector<Tag>(50))[3]
                  .row,
              21U);
  EXPECT_FALSE(readThrough([](double tag) { return std::min(tag, tagFor(2)); }));
  EXPECT_FALSE(readThrough([](double tag) { return std::log(tag); }));
}

/// The largest error on rows that the map was not shown, or NaN if none was found.
double errorOfMap(const std::function<double(double, double)>& map) {
  Random random(2);
  Table input{60, {CellKind::Real, CellKind::Real}}, output{60, {CellKind::Real}};
  for (std::size_t row = 0; row < input.rows; ++row) {
    input.cells.insert(input.cells.end(), {random.normal(), 100 * random.normal()});
    output.cells.push_back(map(input.at(row, 0), input.at(row, 1)));
  }
  const auto mapped = applyObservedMap(input, output, upTo(50), input);
  double error = mapped ? 0 : NAN;
  for (std::size_t row = 50; mapped && row < input.rows; ++row)
    error = std::max(error, std::abs(mapped->at(row, 0) - output.at(row, 0)));
  return error;
}

TEST(RowMap, RecoversWhatItCanAndRefusesTheRest) {
  EXPECT_LT(errorOfMap([](double, double b) { return (b - 3) / 7; }), 1e-9);
  EXPECT_LT(errorOfMap([](double a, double b) { return 2 * a - 0.01 * b + 1; }), 1e-6);
  EXPECT_LT(errorOfMap([](double a, double) { return std::clamp(a, -0.5, 0.5); }), 0.05);
  EXPECT_TRUE(std::isnan(errorOfMap([](double a, double b) { return a * b; })));
}

TEST(Records, ALastRecordThatWasCutShortIsDropped) {
  const Numbers numbers{1, 5, 2, 1, 1, /**/ 1, 5, 2, 0};
  const Records records({reinterpret_cast<const char*>(numbers.data()), 8 * numbers.size()});
  ASSERT_EQ(records.events().size(), 1U);
  EXPECT_EQ(runsOf(records, 5, false).at(0).at(0).truth, Numbers{1});
}

} // namespace
} // namespace leakproof::confirm
