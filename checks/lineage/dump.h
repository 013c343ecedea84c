#pragma once

#include "checks/lineage/domain.h"

namespace leakproof::lineage {

/// The trace as text, for debugging.
std::string dump(const Domain& domain);

} // namespace leakproof::lineage
