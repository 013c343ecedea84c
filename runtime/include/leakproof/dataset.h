/// A data set, with the facts about it that decide how it may be split.
#pragma once

#include "leakproof/views.h"

#include <iosfwd>
#include <optional>

namespace leakproof {

/// Holds views: the matrices and vectors that it is made from must outlive it.
struct Dataset {
  Dataset() = default;
  Dataset(Samples x, Values y, Task kind = Task::Classification)
      : features(std::move(x)), targets(std::move(y)), task(kind) {}

  /// NaN stands for a gap. It reaches the model, which can impute inside its folds.
  Samples features;
  /// Class labels or numbers; empty for clustering. Rows where it is NaN are left out and counted.
  Values targets;
  Task task = Task::Classification;
  /// A value, such as -1, that marks a missing target as NaN does.
  std::optional<double> missingTarget;
  /// Optional. They reach both the model and the metrics.
  Values weights;
  /// Optional whole numbers, such as patient ids. No split puts a group on both sides.
  Values groups;
  /// Declares that the rows are in order of time, which allows forward splits only.
  bool timeSeries = false;
  /// For a time series, how many rows to leave out before each held-out part.
  std::size_t gap = 0;
  /// A final test part. Splitting, cross-validation and fitting never read these rows.
  Indices reserved;
};

/// Prints the size, as in "150 rows of 4 features".
std::ostream& operator<<(std::ostream& out, const Dataset& data);

} // namespace leakproof
