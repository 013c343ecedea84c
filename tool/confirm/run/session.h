// leakproof's side of one warden's run.
#pragma once

#include "tool/confirm/run/view.h"

namespace leakproof::sandbox {

struct Session {
  Report report;
  std::string outputTail;
  std::string errorTail;
};

/// Runs `command`, which leads to the warden, until it ends. The warden holds `scratchLifeline`
/// meanwhile. Throws if the program was not started.
Session runWarden(const std::vector<std::string>& command, const Orders& orders, const Job& job,
                  const Cancellation& everything, int scratchLifeline);

} // namespace leakproof::sandbox
