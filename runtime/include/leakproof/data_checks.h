/// Leaks that show only in the data. Bad input throws std::invalid_argument.
#pragma once

#include "leakproof/metrics.h"
#include "leakproof/splits.h"

#include <vector>

namespace leakproof {

struct NearDuplicateOptions : RunOptions {
  /// The largest distance between near-duplicates; 0 finds exact copies only. A distance is the
  /// root mean square of the differences in the features that vary.
  double tolerance = 0.05;
  /// Measures each feature in its standard deviations, rather than in its own units.
  bool standardize = true;
};

struct DuplicatePair {
  std::size_t heldOutRow = 0;
  /// The nearest training row.
  std::size_t trainingRow = 0;
  double distance = 0;
};

struct NearDuplicates {
  /// One for each held-out row with a near-duplicate, in the order of those rows.
  std::vector<DuplicatePair> pairs;
  std::size_t heldOutRows = 0;
  /// How many of the pairs are exact copies.
  std::size_t exact = 0;
  double tolerance = 0;
  /// How many pairs to expect of rows that resemble the data but are copies of nothing. With few,
  /// discrete or strongly correlated features, unrelated rows coincide.
  double expectedByChance = 0;
  /// Whether there are more pairs than coincidence explains (p < 0.001), or an exact copy in data
  /// where coincidence produces none.
  bool beyondChance = false;
};

/// An exact search: no pair within the tolerance is missed. Works in 4 bytes per training cell.
NearDuplicates findNearDuplicates(const Samples& training, const Samples& heldOut,
                                  const NearDuplicateOptions& options = {});
/// Searches across a split of one data set, and gives that data set's row numbers.
NearDuplicates findNearDuplicates(const Dataset& data, const Fold& split,
                                  const NearDuplicateOptions& options = {});

struct GiveawayOptions : RunOptions {
  Task task = Task::Classification;
  /// The score from which one feature is too good to be true.
  double threshold = 0.97;
  /// As in MetricOptions.
  std::optional<double> missingTarget;
};

struct Giveaways {
  RowCount rows;
  Task task = Task::Classification;
  /// For each feature, how well it alone predicts each row's target from the other rows nearest in
  /// that feature: balanced accuracy, or R² for regression.
  std::vector<double> scores;
  /// The features at or over the threshold, best first, unless the rows are so few that one of
  /// this many features would get there by chance.
  Indices features;
};

/// Finds features that give the target away, as one recorded after the outcome does.
Giveaways findGiveaways(const Samples& features, const Values& targets,
                        const GiveawayOptions& options = {});
/// Takes the task and the missing marker from the data set, and leaves its reserved rows alone.
Giveaways findGiveaways(const Dataset& data, const GiveawayOptions& options = {});

} // namespace leakproof
