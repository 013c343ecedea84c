#pragma once

#include <string>
#include <vector>

namespace leakproof::sandbox {

/// The linker flags that including these headers usually calls for.
std::vector<std::string> impliedLibraries(const std::vector<std::string>& headers);

} // namespace leakproof::sandbox
