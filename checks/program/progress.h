// One line on the terminal that says what a long run is doing.
#pragma once

#include <string>
#include <string_view>
#include <thread>

namespace leakproof::program {

/// While it lives, and once two seconds have passed, standard error shows the latest note, if it is
/// a terminal. There is at most one at a time.
class Progress {
public:
  Progress();
  Progress(const Progress&) = delete;
  ~Progress();

private:
  std::jthread painter_;
};

/// Safe to call from any thread, and without a Progress. `verb` must be a literal.
void noteProgress(std::string_view verb, const std::string& path);

/// Clears the line for good, before something else is printed.
void endProgress();

} // namespace leakproof::program
