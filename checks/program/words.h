// A command line as Clang's driver can read it: files of options opened, and nvcc's words respelt.
#pragma once

#include "checks/program/command.h"

namespace leakproof::program {

/// The words after the compiler. A file of options that cannot be read stays, as `@PATH`.
Flags plainWords(const CompileCommand& command);

} // namespace leakproof::program
