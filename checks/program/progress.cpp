#include "checks/program/progress.h"

#include "checks/program/paths.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace leakproof::program {
namespace {

struct Line {
  std::mutex mutex;
  std::string_view verb = "starting in";
  std::string path = ".";
  bool isWanted = false;
  bool isShown = false;
};

Line& line() {
  static Line only;
  return only;
}

constexpr const char* clearLine = "\r\x1b[K";

/// A line that wrapped could not be cleared.
std::string fitted(std::string text) {
  winsize window{};
  const std::size_t width =
      ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
  text.resize(std::min(text.size(), width - 1));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

void paint(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any waiting;
  std::unique_lock lock(line().mutex);
  for (auto pause = 2000ms;
       !waiting.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }) &&
       line().isWanted;
       pause = 250ms) {
    const std::string text =
        "leakproof: " + std::to_string((std::chrono::steady_clock::now() - start) / 1s) + " s, " +
        std::string(line().verb) + " " + displayPath(line().path);
    std::fputs((clearLine + fitted(text)).c_str(), stderr);
    line().isShown = true;
  }
}

} // namespace

Progress::Progress() {
  if (!::isatty(STDERR_FILENO) || environment("TERM") == "dumb") return;
  line().isWanted = true;
  painter_ = std::jthread(paint);
}

Progress::~Progress() { endProgress(); }

void noteProgress(std::string_view verb, const std::string& path) {
  const std::lock_guard lock(line().mutex);
  line().verb = verb;
  line().path = path;
}

void endProgress() {
  const std::lock_guard lock(line().mutex);
  if (line().isShown) std::fputs(clearLine, stderr);
  line().isShown = line().isWanted = false;
}

} // namespace leakproof::program
