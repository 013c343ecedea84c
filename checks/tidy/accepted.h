// The baseline, as the plugin applies it.
#pragma once

#include "checks/program/project.h"

namespace leakproof::tidy {

/// Takes out of the project's programs the findings and errors that the baseline accepts. That is
/// the file which $LEAKPROOF_BASELINE names, or else the nearest .leakproof-baseline.json in or
/// above the folder of `file`, within its project.
llvm::Error dropAccepted(program::Project& project, const std::string& file);

} // namespace leakproof::tidy
