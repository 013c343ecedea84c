// The baselines of each score that counts: by probes where they reach the labels, and otherwise by
// changing the data file.
#pragma once

#include "tool/confirm/experiments/ledger.h"
#include "tool/confirm/experiments/scoreboard.h"
#include "tool/confirm/printed/inputs.h"

namespace leakproof::confirm {

/// Of the final score, which there must be.
Scorer finalScorer(Scoreboard& scores, const Evidence& evidence);

/// Does nothing for a pipeline without a score that counts.
void shuffleLabels(std::size_t pipeline, Scoreboard& scores, Inputs& inputs, Trials& trials,
                   const Ledger& ledger, Evidence& evidence);

} // namespace leakproof::confirm
