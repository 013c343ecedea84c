// The shim is preloaded into every process of a build. It hands compilers the instrumented text
// under the original's name, adds the probes' flags, and notes all that the build depends on. So
// any build system works unchanged, wherever its compiler is and however it reaches a header.
#pragma once

#include "tool/confirm/build/protocol.h"

#include <vector>

namespace leakproof::sandbox {

/// Set for a compiler whose flags have been added, and so for all that it starts.
inline constexpr const char* inCompilerVariable = "LEAKPROOF_IN_COMPILER";

struct Shim {
  std::string workshop;
  bool inCompiler = false;
  int trace = -1;

  void note(Event event, const std::vector<std::string>& details);
};

/// Null until the shim is set up, when calls pass straight through. It is never freed, as they
/// may still come in after the static destructors.
inline Shim* shim = nullptr;

} // namespace leakproof::sandbox
