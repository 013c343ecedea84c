// The last limit on a piece of work, for input that makes Clang run away where nothing can count.
#pragma once

#include <string>
#include <thread>

namespace leakproof::program {

/// While it lives, ends the process with status 2 if the thread that made it takes too much time or
/// memory. Clang cannot be stopped from outside, and a jump out of it could leave a lock held.
class Watchdog {
public:
  /// `file` is what the work is about, for the message.
  explicit Watchdog(const std::string& file);
  Watchdog(const Watchdog&) = delete;
  ~Watchdog();

private:
  std::jthread watcher_;
};

} // namespace leakproof::program
