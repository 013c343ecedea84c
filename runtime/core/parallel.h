#pragma once

#include "leakproof/run.h"

namespace leakproof {

/// Runs `work(0)` to `work(count - 1)` on the options' threads, reporting progress. When several
/// throw, the lowest one's exception is rethrown, so errors do not depend on the threads either.
void parallelFor(std::size_t count, const RunOptions& options,
                 const std::function<void(std::size_t)>& work);

} // namespace leakproof
