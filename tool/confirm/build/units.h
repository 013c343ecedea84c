// What the compilers' command lines say about a build.
#pragma once

#include "tool/confirm/build/build.h"
#include "tool/confirm/build/trace.h"

namespace leakproof::sandbox {

/// One command for each C++ source that was compiled. It also finds the headers in `layer`.
std::vector<UnitCommand> unitsOf(const Trace& trace, const std::string& layer);

/// The executable that CMake linked for `target`; empty if it linked none.
std::string executableOf(const Trace& trace, const std::string& target);

} // namespace leakproof::sandbox
