// The sources of this folder as text, to be compiled by the user's compiler.
#pragma once

namespace leakproof::confirm {

extern const char* const probeHeader;
extern const char* const probeSupport;
extern const char* const probePins;

} // namespace leakproof::confirm
