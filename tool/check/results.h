// Gathers the results of a project's programs.
#pragma once

#include "tool/output/results.h"

namespace leakproof::tool {

Results gatherResults(const program::Project& project);

} // namespace leakproof::tool
