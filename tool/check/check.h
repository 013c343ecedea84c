// `leakproof check`.
#pragma once

#include "tool/command_line.h"

namespace leakproof::tool {

int runCheck(const Arguments& arguments);

} // namespace leakproof::tool
