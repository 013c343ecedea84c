// The warden's descendants. It is their subreaper, so a daemon cannot leave the family.
#pragma once

#include <cstdint>

namespace leakproof::sandbox {

/// The resident bytes of all descendants. A page that several share counts once.
std::uint64_t memoryOfDescendants();

/// Kills all descendants, and returns when they are gone.
void endDescendants();

} // namespace leakproof::sandbox
