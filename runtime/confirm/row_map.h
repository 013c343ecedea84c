// Recovers a fitted transformation from rows that went through it, to apply it to other rows.
#pragma once

#include "runtime/confirm/trial.h"

#include <optional>

namespace leakproof::confirm {

/// What each row of `rows` becomes under the map that took the `known` rows of `input` to those of
/// `output`. Each output column must be an affine function of the inputs, as in scaling, selecting,
/// imputing and projecting, or a monotone function of one, as in clipping and binning. Nothing if
/// no such map gives the known rows exactly.
std::optional<Table> applyObservedMap(const Table& input, const Table& output, const Indices& known,
                                      const Table& rows);

} // namespace leakproof::confirm
