// What the user asked of the clang-tidy that runs the plugin. It tells its checks none of this.
#pragma once

#include "checks/program/project.h"

namespace leakproof::tidy {

/// The working folder at the first call. clang-tidy leaves it for that of each compile command.
const std::string& startingFolder();

/// A request with the database or the flags, and the files, of clang-tidy's command line.
program::Request requestFromHost();

/// Whether a build runs clang-tidy beside the compiler, and so only on the files that changed.
bool isBuildStep();

/// Applies -extra-arg and -extra-arg-before.
void addHostArguments(program::CompileCommand& command);

} // namespace leakproof::tidy
