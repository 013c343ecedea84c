// What each isolation adds to a trial, against starting the same empty program directly.
#include "tool/confirm/run/sandbox.h"
#include "tool/confirm/run/system.h"

#include <algorithm>
#include <cstdio>

namespace leakproof::sandbox {
namespace {

double medianMilliseconds(const std::function<void()>& trial) {
  std::vector<double> times(301);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    trial();
    time = Seconds(std::chrono::steady_clock::now() - start).count() * 1000;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void measure(const std::string& script) {
  const Program program{.command = {"/bin/sh", "-c", script}};
  const double direct = medianMilliseconds([] { waitFor(spawn({"/bin/sh", "-c", ":"}, {})); });
  for (const Isolation isolation : {Isolation::Bubblewrap, Isolation::Landlock}) {
    const auto sandbox = orThrow(Sandbox::create({.isolation = isolation}));
    const double time = medianMilliseconds([&] {
      if (const Outcome outcome = orThrow(sandbox->run(program, {})); !outcome.succeeded())
        throw std::runtime_error("the trial " + describe(outcome));
    });
    std::printf("%-10s  %-20s  %5.2f ms against %.2f ms, %.1f times\n", nameOf(isolation).data(),
                script.c_str(), time, direct, time / direct);
  }
}

} // namespace
} // namespace leakproof::sandbox

int main() {
  for (const char* script : {":", "echo > model.bin"}) leakproof::sandbox::measure(script);
}
