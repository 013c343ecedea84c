// Which finding is which, across edits: for baselines and fingerprints.
#pragma once

#include "checks/program/identity.h"
#include "tool/output/sources.h"

namespace leakproof::tool::output {

using program::Identity;

Identity identityOf(const Finding& finding, const std::string& root, Sources& sources);
Identity identityOf(const Pipeline& pipeline, const std::string& root);
Identity identityOf(const Gap& gap, const std::string& root);

/// Hands out fingerprints. Twins are told apart by their order.
class Fingerprints {
public:
  std::string next(const Identity& identity);

private:
  std::map<Identity, unsigned> seen_;
};

} // namespace leakproof::tool::output
