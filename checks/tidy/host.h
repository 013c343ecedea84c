// What the user asked of the clang-tidy that runs the plugin. It tells its checks none of this.
#pragma once

#include "checks/program/project.h"

namespace leakproof::tidy {

/// Remembers the working folder, which clang-tidy leaves for that of each compile command.
void noteStartingFolder();

/// A request with the database or the flags, and the files, of clang-tidy's command line.
program::Request requestFromHost();

/// Applies -extra-arg and -extra-arg-before.
void addHostArguments(program::CompileCommand& command);

} // namespace leakproof::tidy
