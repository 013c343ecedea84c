// What the control run alone shows of a pipeline.
#pragma once

#include "tool/confirm/evidence.h"
#include "tool/confirm/experiments/subject.h"

namespace leakproof::confirm {

/// The score, and what a constant answer scores.
void measureScores(const Subject& subject, PipelineEvidence& evidence);

/// Whether a round takes more differences than it has labels, as a search for neighbours does.
bool mayBeDistance(const Subject& subject);

/// Throws Unmeasurable if the run skipped its training, or had nothing to learn from.
void requireLearning(const Subject& subject);

/// Imbalance, near-duplicate rows across the split, and features that give the label away.
std::vector<std::string> inspectData(const Subject& subject);

} // namespace leakproof::confirm
