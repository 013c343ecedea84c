/// GoogleTest matchers, for a leak test in one line. Link GTest::gmock.
///
///     EXPECT_THAT(pipeline, fallsToChanceOnShuffledLabels(data));
///
/// A failure gives the numbers. Bad input throws, which fails the test under Not() as well.
#pragma once

#include "leakproof/leakproof.h"

#include <gmock/gmock.h>

namespace leakproof::matchers {

/// Runs `Guard` on the value under test; `Guard` returns whether it passed, and the explanation.
template <class Guard>
class GuardMatcher {
public:
  // NOLINTBEGIN(readability-identifier-naming): GoogleTest fixes these names.
  using is_gtest_matcher = void;

  GuardMatcher(const char* passing, const char* failing, Guard guard)
      : passing_(passing), failing_(failing), guard_(std::move(guard)) {}

  template <class Subject>
  bool MatchAndExplain(const Subject& subject, std::ostream* out) const {
    const auto [passed, explanation] = guard_(subject);
    if (out) *out << explanation;
    return passed;
  }
  void DescribeTo(std::ostream* out) const { *out << passing_; }
  void DescribeNegationTo(std::ostream* out) const { *out << failing_; }
  // NOLINTEND(readability-identifier-naming)

private:
  const char* passing_;
  const char* failing_;
  Guard guard_;
};

/// Matches a Pipeline in which shuffledLabelTest finds no leak.
inline auto fallsToChanceOnShuffledLabels(Dataset data, ShuffledLabelOptions options = {}) {
  return GuardMatcher("falls to chance on shuffled labels", "beats chance on shuffled labels",
                      [=](const Pipeline& pipeline) {
                        const auto result = shuffledLabelTest(data, pipeline, options);
                        return std::pair(!result.beatsChance, report::sentence(result));
                      });
}

/// Matches a preprocessing step in which heldOutInfluence finds no leak.
inline auto ignoresHeldOutRows(Dataset data, Fold split, RunOptions options = {}) {
  return GuardMatcher("ignores the held-out rows", "is influenced by the held-out rows",
                      [=](const auto& step) {
                        const auto result = heldOutInfluence(data, split, step, options);
                        return std::pair(!result.leaks(), report::sentence(result));
                      });
}

/// Matches a Model that passes majorityTest.
inline auto beatsMajority(Dataset data, FoldOptions options = {}) {
  return GuardMatcher("beats the majority baseline", "does not beat the majority baseline",
                      [=](const Model& model) {
                        const auto result = majorityTest(data, model, options);
                        return std::pair(result.beatsMajority, report::sentence(result));
                      });
}

/// Matches a Dataset with no more near-duplicates across `split` than coincidence explains.
inline auto hasNoNearDuplicatesAcross(Fold split, NearDuplicateOptions options = {}) {
  return GuardMatcher("has no near-duplicate rows across the split",
                      "has near-duplicate rows across the split", [=](const Dataset& data) {
                        const auto result = findNearDuplicates(data, split, options);
                        return std::pair(!result.beyondChance, report::sentence(result));
                      });
}

/// Matches a Dataset in which findGiveaways finds nothing.
inline auto hasNoGiveawayFeature(GiveawayOptions options = {}) {
  return GuardMatcher("has no feature that gives the target away",
                      "has a feature that gives the target away", [=](const Dataset& data) {
                        const auto result = findGiveaways(data, options);
                        return std::pair(result.features.empty(), report::sentence(result));
                      });
}

/// Matches a Comparison in which A is shown to beat B.
inline auto showsAWinForA() {
  return GuardMatcher("shows a win for A", "shows no win for A", [](const Comparison& result) {
    return std::pair(result.winner == Winner::A, report::sentence(result));
  });
}

/// Matches a gain in score that is larger than the seeds alone produce.
inline auto exceedsLuck(SeedSpread spread) {
  return GuardMatcher("is a gain beyond luck", "is a gain within luck", [=](double gain) {
    return std::pair(spread.isEvidence(gain), report::sentence(spread));
  });
}

} // namespace leakproof::matchers
