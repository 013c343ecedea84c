// The two tests that stop once the answer is clear. Each looks at its trials in the order of their
// numbers, at a few fixed counts that share its error rate, so no timing can change the answer.
#pragma once

#include "runtime/confirm/scoring.h"

#include <optional>

namespace leakproof::confirm {

/// Trials by number. One that failed is present and empty.
template <class Outcome>
using Series = std::map<std::size_t, std::optional<Outcome>>;

struct Progress {
  /// The test has yet to see the trials below this number. Zero once it is over.
  std::size_t needs = 0;
  /// How many trials the result rests on.
  std::size_t trials = 0;
  /// Empty until the test is over, and when too many trials failed.
  std::optional<bool> isShown;
  double p = 1;
};

inline constexpr std::size_t mostShuffles = 48;
inline constexpr std::size_t mostPairs = 32;

struct ChanceTest : Progress {
  Numbers scores;
  double score = 0;
  double chance = 0;
};

/// Whether the scores on shuffled labels are above chance, one-sided at 0.001.
ChanceTest testAgainstChance(const Series<Excess>& shuffles);

/// The scores on one split with the leak, and without.
struct Pair {
  double leaky = 0;
  double closed = 0;
};

struct EffectTest : Progress {
  double leaky = 0;
  double closed = 0;
  /// How much better the leak makes the score look, and its 99% interval.
  double gain = 0, low = 0, high = 0;
};

/// Whether closing the leak worsens the score, one-sided at 0.005. The splits share their rows,
/// which is allowed for as by Nadeau and Bengio (2003): `overlap` is the number of held-out rows
/// over that of training rows.
EffectTest testEffect(const Series<Pair>& pairs, Task task, double overlap);

} // namespace leakproof::confirm
