// The sources of this folder as text, to be compiled by the user's compiler.
#pragma once

namespace leakproof::confirm {

extern const char* const probeHeader;
extern const char* const probeSupport;
/// Follows `probeSupport`, where the input files are probed.
extern const char* const probeFiles;
extern const char* const probePins;

} // namespace leakproof::confirm
