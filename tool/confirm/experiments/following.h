// Finds out where rows go: which of a table's rows are held out, and which reach both sides.
#pragma once

#include "tool/confirm/experiments/subject.h"

#include <set>

namespace leakproof::confirm {

/// The rows of `site` that are scored in the subject's held-out rounds. Throws Unmeasurable.
Indices heldOutRowsOf(const Subject& subject, const Site& site);

/// The pairs of one round of the first run, as the program compared them. Empty if there is none.
Round roundOf(const Subject& subject, const Records& records, std::size_t round);

/// For each pair of `roundOf`, the row of `site` that it scores, from trials that spell each row's
/// number in its label. Throws Unmeasurable.
Indices rowsScoredIn(const Subject& subject, const Site& site, std::size_t round = heldOutRounds);

/// Ascending, and each once.
Indices sortedSet(const Indices& rows);

/// For each row of either side, the rows of the data that it was made from.
using Sources = std::vector<std::set<std::size_t>>;
struct Descent {
  Sources training, heldOut;
  /// For each held-out row: it is its source, or a copy, and was not drawn between two rows.
  std::vector<bool> isExact;
};

/// The rows of one side that share a source with the other.
Indices relatedTo(const Sources& other, const Sources& side);

/// Whether nearly all of `rows` rows turned up on one side or the other. If not, some may reach
/// training where no probe sees them.
bool accountsFor(const Descent& descent, std::size_t rows);

/// Nothing where a side has no table, or the tags do not survive the way there. With `areCopied`,
/// rows that were interpolated count as the nearest row of their class; with `areWindows`, each
/// column may be of another row.
std::optional<Descent> followTags(const Subject& subject, const Site& site, const Site& training,
                                  const Site& heldOut, bool areCopied, bool areWindows = false);

} // namespace leakproof::confirm
