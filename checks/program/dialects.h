// Modules and CUDA, read as plain C++: neither compiled modules nor a toolkit are needed.
#pragma once

#include "checks/program/command.h"
#include "checks/program/outline.h"
#include "checks/program/tokens.h"

namespace leakproof::program {

/// Takes the syntax of modules, and the `<<<...>>>` of each launch, out of the tokens of `text`.
/// Sets the outline's `module`, `imports` and `plainText`.
void removeDialects(const std::string& text, std::vector<RawToken>& tokens, Outline& outline);

/// The annotations that CUDA's qualifiers become.
inline constexpr const char* runsOnDevice = "leakproof-device";
inline constexpr const char* runsOnHost = "leakproof-host";

/// The macros that nvcc defines.
Flags cudaMacros();

/// Stands in for CUDA's runtime. Its functions have no bodies, so data that goes to the device is
/// reported as not followed.
std::string cudaRuntime();
bool isCudaRuntimeHeader(std::string_view name);

} // namespace leakproof::program
