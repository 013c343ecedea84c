// The subcommands that say what leakproof looks for, and what it saw.
#pragma once

#include "tool/command_line.h"

namespace leakproof::tool {

/// `leakproof explain`: each pipeline as it was understood.
int runExplain(const Arguments& arguments);

/// `leakproof rules`: the list of checks, or the page of one.
int runRules(const Arguments& arguments);

} // namespace leakproof::tool
