#pragma once

#include "tool/confirm/run/job.h"

namespace leakproof::sandbox {

/// What to tell the user about a failed `step`, such as "compiling main.cpp": the cause, the
/// tool's own message from its first error on, and the remedy.
std::string explainFailure(const std::string& step, const Outcome& outcome);

} // namespace leakproof::sandbox
