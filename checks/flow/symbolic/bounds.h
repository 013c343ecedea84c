// What can be proved of a formula from the ranges of its atoms.
#pragma once

#include "checks/flow/symbolic/formula.h"

namespace leakproof::flow {

/// True only if `a <= b` in every run.
bool provablyAtMost(Formula a, Formula b);

/// The largest value over all iterations and random numbers, or unknown.
Formula highest(Formula formula);

} // namespace leakproof::flow
