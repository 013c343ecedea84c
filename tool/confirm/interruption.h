// Ends `confirm` within seconds of SIGINT or SIGTERM, whatever it is doing.
#pragma once

#include "tool/confirm/run/sandbox.h"

#include <functional>
#include <thread>

namespace leakproof::confirm {

/// While it lives, a signal ends the jobs, so that their folders are gone before leakproof is.
/// Work that runs in leakproof itself, such as parsing, cannot be cancelled: if this object is
/// still there after a short while, `giveUp` is called on another thread, and the process ends
/// with the status that it gives.
class Interruption {
public:
  Interruption(const sandbox::Sandbox& sandbox, std::function<int()> giveUp);
  ~Interruption();

  static bool hasHappened();

private:
  sandbox::Cancellation signalled_, finished_;
  std::thread watcher_;
};

} // namespace leakproof::confirm
