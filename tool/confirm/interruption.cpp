#include "tool/confirm/interruption.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace leakproof::confirm {
namespace {

constexpr std::array signals{SIGINT, SIGTERM};
constexpr int graceMilliseconds = 3000;

std::atomic<bool> happened = false;
const sandbox::Sandbox* jobs = nullptr;
const sandbox::Cancellation* waker = nullptr;

} // namespace

Interruption::Interruption(const sandbox::Sandbox& sandbox, std::function<int()> giveUp)
    : watcher_([this, giveUp = std::move(giveUp)] {
        pollfd events[] = {{finished_.descriptor(), POLLIN, 0},
                           {signalled_.descriptor(), POLLIN, 0}};
        TEMP_FAILURE_RETRY(poll(events, 2, -1));
        if (TEMP_FAILURE_RETRY(poll(events, 1, graceMilliseconds)) == 0) _exit(giveUp());
      }) {
  jobs = &sandbox;
  waker = &signalled_;
  for (const int each : signals)
    std::signal(each, [](int) {
      happened = true;
      jobs->cancel();  // NOLINT(bugprone-signal-handler): it is made for this
      waker->cancel(); // NOLINT(bugprone-signal-handler)
    });
}

Interruption::~Interruption() {
  for (const int each : signals) std::signal(each, SIG_DFL);
  finished_.cancel();
  watcher_.join();
}

bool Interruption::hasHappened() { return happened; }

} // namespace leakproof::confirm
