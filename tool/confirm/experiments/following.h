// Finds out where rows go: which of a table's rows are held out, and which reach both sides.
#pragma once

#include "tool/confirm/experiments/subject.h"

#include <set>

namespace leakproof::confirm {

/// The rows of `site` that are scored in the subject's held-out rounds. Throws Unmeasurable.
Indices heldOutRowsOf(const Subject& subject, const Site& site);

/// The rows of `site` that one round scores, from trials that spell each row's number in its label.
Indices rowsScoredIn(const Subject& subject, const Site& site, std::size_t firstRound,
                     std::size_t rounds);

/// For each row of either side, the rows of the data that it was made from.
struct Descent {
  std::vector<std::set<std::size_t>> training, heldOut;
};

/// Nothing where a side has no table, or the tags do not survive the way there. With `areCopied`,
/// rows that were interpolated count as the nearest row of their class, and rows are numbered by
/// class.
std::optional<Descent> followTags(const Subject& subject, const Site& site, const Site& training,
                                  const Site& heldOut, bool areCopied);

} // namespace leakproof::confirm
