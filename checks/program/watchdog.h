// The last limit on a piece of work, for input that makes Clang run away where nothing can count.
// Clang cannot be stopped from outside, and a jump out of it could leave a lock held and its memory
// taken. So the process starts again, and leaves that piece of work out.
#pragma once

#include "checks/program/workers.h"

#include <string>
#include <thread>
#include <vector>

namespace leakproof::program {

/// While it lives, watches the time and memory that the thread which made it takes.
class Watchdog {
public:
  Watchdog(Stage stage, const std::string& file);
  Watchdog(const Watchdog&) = delete;
  ~Watchdog();

private:
  std::jthread watcher_;
};

/// Gives the process's command line, for a command that can be run again without harm. Without
/// one, work that runs away ends the process with status 2.
void restartWith(std::vector<std::string> words);

/// Why this work ran away before the process started again, and the remedy. Empty if it did not.
std::string refusalOf(Stage stage, const std::string& file);

/// Whether it ran away when it was parsed or analysed.
bool hasRunAway(const std::string& file);

/// Whether to do one thing at a time, to learn which of them took too much memory.
bool mustWorkAlone();

} // namespace leakproof::program
