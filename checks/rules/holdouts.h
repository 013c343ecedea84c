// Gives hold-outs and their faults their places in the source and their words.
#pragma once

#include "checks/facts/facts.h"

namespace leakproof::rules {

/// Where `fault`, or the call that leads to it, stands in the innermost function that also reaches
/// the split. Indexes `fault`.
std::size_t anchorIn(const facts::Path& fault, const facts::HoldOut& holdOut);

/// A pipeline for each hold-out, with every rule's findings on it, and what could not be followed.
Analysis reportHoldOuts(const facts::Facts& facts);

} // namespace leakproof::rules
