// Work that only a later run needs, done after this one has given its answer.
#pragma once

#include <functional>
#include <vector>

namespace leakproof::program {

/// False in CI, and when $LEAKPROOF_NO_BACKGROUND is set.
bool mayWorkInBackground();

/// Runs `work` in a copy of this process, which must have no other thread. The copy has no terminal
/// and no open file but `outputs`, so no hook or pipe waits for it. It ends as soon as all of
/// `outputs` are deleted, and after a minute at the latest.
void runInBackground(const std::vector<int>& outputs, const std::function<void()>& work);

} // namespace leakproof::program
