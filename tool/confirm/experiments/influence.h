// The test of a fit that needs neither a score nor to know which rows are held out.
#pragma once

#include "tool/confirm/experiments/subject.h"
#include "tool/confirm/printed/inputs.h"

namespace leakproof::confirm {

/// Changes many rows, one at a time. A fit on the training rows ignores some of them; if each one
/// changes the same cells of what training gets, the held-out ones do too. Gives what was seen
/// then, and otherwise throws Unmeasurable: it can confirm, and never refute. With `isOnTest`, the
/// rows that training ignores must change the same cells of what is scored. A `scorer`
/// lets it tell a file of labels from one of more rows.
std::string testInfluenceOfEachRow(const Subject& subject, const probes::FindingProbes& probes,
                                   Inputs& inputs, const std::optional<Scorer>& scorer,
                                   bool isOnTest);

} // namespace leakproof::confirm
