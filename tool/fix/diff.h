// Edits to one file, made or shown.
#pragma once

#include "checks/analysis.h"

namespace leakproof::tool {

/// The edits are in the order of the file, and do not overlap.
std::string edited(std::string_view text, const std::vector<Edit>& edits);

/// The same as a unified diff, which `patch -p1` and `git apply` take.
std::string unifiedDiff(const std::string& name, std::string_view text,
                        const std::vector<Edit>& edits);

} // namespace leakproof::tool
