#include "tool/confirm/run/warden/watch.h"

#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/warden/guard.h"
#include "tool/confirm/run/warden/processes.h"
#include "tool/confirm/run/warden/start.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace leakproof::sandbox {
namespace {

using Clock = std::chrono::steady_clock;

/// Memory and disk are looked at this often, unless looking would take over 2% of a core.
constexpr Seconds shortestPause{0.025};
constexpr Seconds longestPause{0.5};
constexpr int pauseToCost = 50;

Descriptor catchSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(checked(signalfd(-1, &signals, SFD_CLOEXEC), "cannot catch signals"));
}

class Watch {
public:
  explicit Watch(const Orders& orders)
      : orders_(orders), limits_(orders.settings.limits),
        guard_(orders, report_, [this] { noteWrite(); }) {}

  Report run() {
    checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot adopt orphans");
    const Descriptor signals = catchSignals();
    report_.wrote = false;
    if (orders_.settings.fence <= Fence::CopyOnWrite) noteWrite();
    const Started program = startProgram(orders_);
    start_ = Clock::now();
    report_.ending = waitForEnd(program, signals);
    report_.wallTime = elapsed();
    endDescendants();
    // A job that passes a limit between two looks must end as one that is caught at it.
    if (report_.ending == Ending::Exited || report_.ending == Ending::Signalled)
      report_.ending = passedLimit().value_or(report_.ending);
    if (report_.ending == Ending::Signalled && report_.code == SIGXFSZ)
      report_.ending = Ending::DiskLimit;
    return report_;
  }

private:
  Seconds elapsed() const { return Clock::now() - start_; }

  Ending waitForEnd(const Started& program, const Descriptor& signals) {
    pollfd sources[] = {{controlDescriptor, POLLIN, 0},
                        {signals.get(), POLLIN, 0},
                        {program.listener.get(), POLLIN, 0}};
    auto& [control, signal, call] = sources;
    const Seconds deadline = limits_.time > Seconds(0) ? limits_.time : Seconds::max();
    for (Seconds nextLook = shortestPause;;) {
      const Seconds pause = std::max(Seconds(0), std::min(nextLook, deadline) - elapsed());
      poll(sources, std::size(sources),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(pause).count()));
      if (control.revents) return Ending::Cancelled;
      if (call.revents & POLLIN)
        guard_.answer(call.fd);
      else if (call.revents)
        call.fd = -1;
      if (signal.revents) {
        signalfd_siginfo received{};
        if (read(signal.fd, &received, sizeof received) > 0 && received.ssi_signo != SIGCHLD)
          return Ending::Cancelled;
        if (const auto ending = reap(program.process)) return *ending;
      }
      const Seconds now = elapsed();
      if (now >= deadline) return Ending::TimeLimit;
      if (now < nextLook) continue;
      report_.peakMemory = std::max(report_.peakMemory, memoryOfDescendants());
      if (const auto limit = passedLimit()) return *limit;
      nextLook =
          elapsed() + std::clamp((elapsed() - now) * pauseToCost, shortestPause, longestPause);
    }
  }

  /// Collects the children that have ended, and says how `program` did if it is among them.
  std::optional<Ending> reap(pid_t program) {
    int status = 0;
    rusage usage{};
    for (pid_t child = 0; (child = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
      report_.peakMemory = std::max<std::uint64_t>(report_.peakMemory, usage.ru_maxrss * 1024);
      if (child != program) continue;
      report_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      return WIFEXITED(status) ? Ending::Exited : Ending::Signalled;
    }
    return std::nullopt;
  }

  std::optional<Ending> passedLimit() {
    if (limits_.memory != 0 && report_.peakMemory > limits_.memory) return Ending::MemoryLimit;
    struct stat records{};
    if (stat(orders_.recordsFile().c_str(), &records) == 0 &&
        static_cast<std::uint64_t>(records.st_size) > limits_.records)
      return Ending::RecordLimit;
    if (limits_.disk != 0 && report_.wrote)
      report_.peakDisk = std::max(report_.peakDisk + diskAtStart_, diskInUse()) - diskAtStart_;
    if (report_.peakDisk > limits_.disk) return Ending::DiskLimit;
    return std::nullopt;
  }

  void noteWrite() {
    if (!std::exchange(report_.wrote, true) && limits_.disk != 0) diskAtStart_ = diskInUse();
  }

  std::uint64_t diskInUse() const {
    std::uint64_t bytes = guard_.sharedMemorySize();
    for (const std::string& path : orders_.measured) {
      struct statvfs mount{};
      if (orders_.settings.fence != Fence::Mounts)
        bytes += sizeOfTree(path);
      else if (statvfs(path.c_str(), &mount) == 0)
        bytes += (mount.f_blocks - mount.f_bfree) * mount.f_frsize;
    }
    return bytes;
  }

  const Orders& orders_;
  const Limits& limits_;
  Report report_;
  Guard guard_;
  Clock::time_point start_;
  std::uint64_t diskAtStart_ = 0;
};

} // namespace

Report watchJob(const Orders& orders) { return Watch(orders).run(); }

} // namespace leakproof::sandbox
