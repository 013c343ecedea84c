// The sources of this folder as text, to be compiled by the user's compiler.
#pragma once

namespace leakproof::confirm {

extern const char* const probeHeader;
extern const char* const probeHeaderForC;
extern const char* const probeSupport;
/// Follows `probeSupport`, where a probe follows raw pointers. It is linked with `heapLinkFlag`.
extern const char* const probeHeap;
inline constexpr const char* heapLinkFlag =
    "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=_Znwm,--wrap=_Znam,"
    "--wrap=_ZdlPv,--wrap=_ZdaPv,--wrap=_ZdlPvm,--wrap=_ZdaPvm";
/// Follows `probeSupport`, where the input files are probed.
extern const char* const probeFiles;
extern const char* const probePins;

} // namespace leakproof::confirm
