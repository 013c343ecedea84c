#include "checks/program/watchdog.h"

#include "checks/program/paths.h"
#include "checks/program/progress.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <ctime>
#include <fstream>
#include <mutex>

namespace leakproof::program {
namespace {

struct Limit {
  const char* variable;
  double byDefault;
  const char* unit;

  double value() const {
    double given = 0;
    return llvm::to_float(environment(variable), given) && given > 0 ? given : byDefault;
  }
};
constexpr Limit timeLimit{"LEAKPROOF_LIMIT_SECONDS", 60, "s of processor time"};
constexpr Limit memoryLimit{"LEAKPROOF_LIMIT_MB", 4096, "MB of memory"};

std::atomic<unsigned>& watched() {
  static std::atomic<unsigned> count;
  return count;
}

double secondsOn(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
}

double residentMegabytes() {
  double mapped = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * double(::sysconf(_SC_PAGESIZE)) / (1U << 20U);
}

/// What earlier starts of this process learned, each entry between brackets.
constexpr const char* lessonsVariable = "LEAKPROOF_RESTARTED";
constexpr const char* workAlone = "[alone]";

bool hasLearned(const std::string& lesson) {
  return environment(lessonsVariable).find(lesson) != std::string_view::npos;
}

std::string lessonOf(Stage stage, const std::string& file, const Limit& limit) {
  return fmt::format("[{} {} {}]", int(stage), limit.variable, llvm::toHex(file));
}

std::string complaintOf(Stage stage, const std::string& file, const Limit& limit) {
  return fmt::format(
      "{}{:?} is over the limit of {} {}; {}leave the file out, or raise {}",
      stage == Stage::Analysing ? "the analysis of " : "", displayPath(file), limit.value(),
      limit.unit,
      stage == Stage::Analysing ? "" : "look for templates or macros that grow without end, ",
      limit.variable);
}

std::vector<std::string>& commandLine() {
  static std::vector<std::string> words;
  return words;
}

/// Returns only if it cannot.
void restart(const std::string& lesson) {
  if (commandLine().empty() || hasLearned(lesson)) return;
  const std::string name = std::string(lessonsVariable) + "=";
  std::string lessons = name + std::string(environment(lessonsVariable)) + lesson;
  std::vector<char*> words, variables{lessons.data()};
  for (std::string& word : commandLine()) words.push_back(word.data());
  for (char** each = environ; *each; ++each)
    if (!std::string_view(*each).starts_with(name)) variables.push_back(*each);
  words.push_back(nullptr);
  variables.push_back(nullptr);
  ::execve(canonicalPath("/proc/self/exe").c_str(), words.data(), variables.data());
}

[[noreturn]] void refuse(Stage stage, const std::string& file, const Limit& limit, bool isToBlame) {
  // Never unlocked, so that one watcher speaks.
  static std::mutex speaking;
  speaking.lock();
  endProgress();
  restart(isToBlame ? lessonOf(stage, file, limit) : workAlone);
  fmt::print(stderr, "leakproof: error: {}\n", complaintOf(stage, file, limit));
  ::_exit(2);
}

} // namespace

void restartWith(std::vector<std::string> words) { commandLine() = std::move(words); }

std::string refusalOf(Stage stage, const std::string& file) {
  for (const Limit& limit : {timeLimit, memoryLimit})
    if (hasLearned(lessonOf(stage, file, limit))) return complaintOf(stage, file, limit);
  return {};
}

bool hasRunAway(const std::string& file) {
  return !refusalOf(Stage::Parsing, file).empty() || !refusalOf(Stage::Analysing, file).empty();
}

bool mustWorkAlone() { return hasLearned(workAlone); }

Watchdog::Watchdog(Stage stage, const std::string& file) {
  using namespace std::chrono_literals;
  ++watched();
  // The thread's own clock, so that a busy machine refuses no more than an idle one.
  clockid_t clock = 0;
  ::pthread_getcpuclockid(::pthread_self(), &clock);
  watcher_ = std::jthread([stage, file, clock, deadline = secondsOn(clock) + timeLimit.value(),
                           allowed = memoryLimit.value(),
                           before = residentMegabytes()](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any waiting;
    // Threads share one heap, so each that worked meanwhile brings its allowance.
    unsigned sharers = 1;
    while (!waiting.wait_for(lock, stop, 20ms, [&] { return stop.stop_requested(); })) {
      sharers = std::max(sharers, watched().load());
      if (secondsOn(clock) > deadline) refuse(stage, file, timeLimit, true);
      if (residentMegabytes() - before > allowed * sharers)
        refuse(stage, file, memoryLimit, sharers == 1);
    }
  });
}

Watchdog::~Watchdog() { --watched(); }

} // namespace leakproof::program
