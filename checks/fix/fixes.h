// Fix-its: edits that repair a finding.
#pragma once

#include "checks/analysis.h"

namespace leakproof::ir {
class Program;
}

namespace leakproof::fix {

/// Fills `Finding::fix` wherever a safe edit exists, and `whyNoFix` elsewhere. It works from the IR
/// and from the places of the finding and its training. No two findings get edits that overlap.
void addFixes(Analysis& analysis, const ir::Program& program, const models::Catalog& catalog);

/// Whether making one set of edits would disturb the other.
bool collide(const std::vector<Edit>& first, const std::vector<Edit>& second);

bool areSame(const std::vector<Edit>& first, const std::vector<Edit>& second);

} // namespace leakproof::fix
