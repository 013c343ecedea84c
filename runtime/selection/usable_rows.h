// What a data set allows: which rows may be used, and which may stand opposite which.
#pragma once

#include "leakproof/splits.h"

namespace leakproof {

struct UsableRows {
  /// Ascending.
  Indices rows;
  /// How many were left out for a missing target.
  std::size_t missing = 0;
};

std::size_t rowCount(const Dataset& data);

/// The rows outside the reserved part that have a target. Refuses a data set that contradicts
/// itself.
UsableRows usableRows(const Dataset& data);
/// The usable rows, once their features, targets and weights are known to be fit for a model.
UsableRows learnableRows(const Dataset& data);
/// The reserved rows that have a target, checked likewise.
UsableRows reservedRows(const Dataset& data);

/// Removes the training rows that are too close to `heldOut`: in its groups, or in a time series
/// not before the gap.
void purge(const Dataset& data, Indices& training, const Indices& heldOut);

/// Refuses a fold with a row on both sides, or one that `purge` would change.
void requireSeparate(const Dataset& data, const Fold& fold);

/// `rows` by their label in `values`, in the order in which the labels first appear.
std::vector<Indices> rowsByLabel(const Values& values, const Indices& rows, const char* what);

/// As makeFolds, on rows that are known to be usable.
Folds foldsOver(const Dataset& data, const Indices& rows, const FoldOptions& options);
/// As splitRows, on rows that are known to be usable, with the parts' sizes in rows.
Split splitOver(const Dataset& data, const Indices& rows, std::size_t dev, std::size_t test,
                const SamplingOptions& options);

} // namespace leakproof
