#include "runtime/confirm/sequential.h"

#include "runtime/core/statistics.h"

#include <array>
#include <cmath>
#include <limits>

namespace leakproof::confirm {
namespace {

struct Look {
  std::size_t trials;
  /// Below this t the test is given up, which can only lower its rate of false alarms.
  double hopeless;
};

constexpr double never = -std::numeric_limits<double>::infinity();
constexpr std::array shuffleLooks{Look{6, never}, Look{12, 1}, Look{24, 2},
                                  Look{mostShuffles, -never}};
constexpr std::array pairLooks{Look{8, 1}, Look{16, 1.75}, Look{mostPairs, -never}};
constexpr double chanceLevel = 0.001;
constexpr double effectLevel = 0.005;
/// A tenth of a point of accuracy, or as large a share of the RMSE.
constexpr double smallestEffect = 0.001;

struct Moments {
  double mean = 0;
  double variance = 0;
};

template <class Outcome, class Read>
Moments momentsOf(const std::vector<Outcome>& outcomes, Read read) {
  const auto n = static_cast<double>(outcomes.size());
  Moments moments;
  for (const Outcome& each : outcomes) moments.mean += read(each) / n;
  for (const Outcome& each : outcomes)
    moments.variance += std::pow(read(each) - moments.mean, 2) / (n - 1);
  return moments;
}

/// `statistic` gives t for the outcomes so far, and fills in the rest of the result.
template <class Outcome, std::size_t N, class Statistic>
void takeLooks(const Series<Outcome>& series, const std::array<Look, N>& looks, double level,
               Progress& result, Statistic statistic) {
  std::vector<Outcome> outcomes;
  std::size_t next = 0;
  for (const Look& look : looks) {
    for (; next < look.trials; ++next) {
      const auto found = series.find(next);
      if (found == series.end()) {
        result.needs = look.trials;
        return;
      }
      if (const std::optional<Outcome>& outcome = found->second) outcomes.push_back(*outcome);
    }
    // The trials that survive may not be like those that fail.
    if (4 * outcomes.size() < 3 * look.trials) return;
    const double t = statistic(outcomes);
    result.trials = outcomes.size();
    result.p = studentTail(t, outcomes.size() - 1);
    if (result.p <= level / N || t < look.hopeless) {
      result.isShown = result.p <= level / N;
      return;
    }
  }
}

double studentQuantile(double tail, std::size_t freedom) {
  double low = 0, high = 100;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (studentTail(middle, freedom) > tail ? low : high) = middle;
  }
  return high;
}

} // namespace

ChanceTest testAgainstChance(const Series<Excess>& shuffles) {
  ChanceTest test;
  takeLooks(shuffles, shuffleLooks, chanceLevel, test, [&](const std::vector<Excess>& outcomes) {
    test.scores.clear();
    for (const Excess& each : outcomes) test.scores.push_back(each.score);
    test.score = momentsOf(outcomes, [](const Excess& each) { return each.score; }).mean;
    test.chance = momentsOf(outcomes, [](const Excess& each) { return each.chance; }).mean;
    // Folds that share training rows spread z by more than 1, and a few trials may by luck do less.
    const Moments z = momentsOf(outcomes, [](const Excess& each) { return each.z; });
    return z.mean / std::sqrt(std::max(z.variance, 1.0) / static_cast<double>(outcomes.size()));
  });
  return test;
}

EffectTest testEffect(const Series<Pair>& pairs, Task task, double overlap) {
  EffectTest test;
  takeLooks(pairs, pairLooks, effectLevel, test, [&](const std::vector<Pair>& outcomes) {
    const bool isError = task == Task::Regression;
    test.leaky = momentsOf(outcomes, [](const Pair& each) { return each.leaky; }).mean;
    test.closed = momentsOf(outcomes, [](const Pair& each) { return each.closed; }).mean;
    const Moments gain = momentsOf(outcomes, [&](const Pair& each) {
      return isError ? each.closed - each.leaky : each.leaky - each.closed;
    });
    const double error =
        std::sqrt(gain.variance * (1 / static_cast<double>(outcomes.size()) + overlap));
    const double margin = error * studentQuantile(effectLevel, outcomes.size() - 1);
    test.gain = gain.mean;
    test.low = gain.mean - margin;
    test.high = gain.mean + margin;
    if (gain.mean <= smallestEffect * (isError ? test.closed : 1)) return 0.0;
    return gain.mean / std::max(error, 1e-6 * gain.mean);
  });
  return test;
}

} // namespace leakproof::confirm
