#pragma once

#include "tool/command_line.h"

namespace leakproof::tool {

/// `leakproof confirm`
int runConfirm(const Arguments& arguments);

/// `leakproof merge`
int runMerge(const Arguments& arguments);

} // namespace leakproof::tool
