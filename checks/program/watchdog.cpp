#include "checks/program/watchdog.h"

#include "checks/program/paths.h"

#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <ctime>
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

double peakMegabytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return double(usage.ru_maxrss) / 1024;
}

[[noreturn]] void refuse(const std::string& file, const Limit& limit) {
  // Never unlocked, so that one watcher speaks.
  static std::mutex speaking;
  speaking.lock();
  fmt::print(stderr,
             "leakproof: error: {:?} is over the limit of {} {}; look for templates or macros that "
             "grow without end, leave the file out, or raise {}\n",
             displayPath(file), limit.value(), limit.unit, limit.variable);
  ::_exit(2);
}

} // namespace

Watchdog::Watchdog(const std::string& file) {
  using namespace std::chrono_literals;
  ++watched();
  // The thread's own clock, so that a busy machine refuses no more than an idle one.
  clockid_t clock = 0;
  ::pthread_getcpuclockid(::pthread_self(), &clock);
  watcher_ = std::jthread([file, clock, deadline = secondsOn(clock) + timeLimit.value(),
                           allowed = memoryLimit.value(),
                           before = peakMegabytes()](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any waiting;
    // Threads share one heap, so each that worked meanwhile brings its allowance.
    unsigned sharers = 1;
    while (!waiting.wait_for(lock, stop, 20ms, [&] { return stop.stop_requested(); })) {
      sharers = std::max(sharers, watched().load());
      if (secondsOn(clock) > deadline) refuse(file, timeLimit);
      if (peakMegabytes() - before > allowed * sharers) refuse(file, memoryLimit);
    }
  });
}

Watchdog::~Watchdog() { --watched(); }

} // namespace leakproof::program
