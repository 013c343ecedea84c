// The pages of docs/checks, which the build copies into the program.
#pragma once

#include "checks/models/built_in.h"

namespace leakproof::tool {

std::vector<models::BuiltIn> checkPages();

} // namespace leakproof::tool
