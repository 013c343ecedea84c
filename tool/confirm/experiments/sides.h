// The analysis may be wrong about which table is which side. The control run knows their rows.
#pragma once

#include "checks/probes/plan.h"
#include "runtime/confirm/scoring.h"

namespace leakproof::confirm {

/// Takes away the probes of a side that reach another table, and puts candidates that fit in their
/// place. `truths` are those of the first round.
void settleSides(probes::PipelineProbes& probes, const Records& control, const Numbers& truths);

} // namespace leakproof::confirm
