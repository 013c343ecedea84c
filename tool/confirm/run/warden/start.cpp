#include "tool/confirm/run/warden/start.h"

#include "tool/confirm/run/warden/calls.h"
#include "tool/confirm/run/warden/landlock.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

namespace leakproof::sandbox {
namespace {

/// Shared with the child, which runs in the warden's memory until it execs.
struct Launch {
  const Orders& orders;
  int listener = -1;
  std::string failure;
};

void lowerLimit(decltype(RLIMIT_CORE) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

void becomeProgram(Launch& launch) {
  const Orders& orders = launch.orders;
  const Limits& limits = orders.settings.limits;
  sigset_t noSignals;
  sigemptyset(&noSignals);
  sigprocmask(SIG_SETMASK, &noSignals, nullptr);
  // The program may signal its process group without hitting the warden.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // One byte is too small for a core file, and also keeps it from the system's crash collector.
  lowerLimit(RLIMIT_CORE, 1);
  // A backstop between two looks at the disk; one byte more shows that a limit was passed.
  if (limits.disk != 0) lowerLimit(RLIMIT_FSIZE, std::max(limits.disk, limits.records) + 1);
  checked(chdir(orders.directory.c_str()), ("cannot enter " + orders.directory).c_str());

  if (orders.settings.fence != Fence::None) {
    checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "cannot give up privileges");
    if (orders.settings.fence == Fence::Landlock) restrictWithLandlock(orders);
    launch.listener = installFilter(orders.settings);
  }

  const std::vector<char*> command = nullTerminated(orders.command);
  std::vector<char*> environment = nullTerminated(orders.environment);
  // execvp looks in the PATH of `environ`. The warden has no use for its own afterwards.
  environ = environment.data();
  // A fresh copy is busy while another of leakproof's children, not yet exec'd, holds it open.
  for (int tries = 0; execvp(command[0], command.data()) != 0 && errno == ETXTBSY && tries < 200;
       ++tries)
    usleep(5000);
  checked(-1, ("cannot run " + orders.command[0]).c_str());
}

int launchProgram(void* shared) {
  Launch& launch = *static_cast<Launch*>(shared);
  try {
    becomeProgram(launch);
  } catch (const std::exception& error) {
    launch.failure = error.what();
  }
  return EXIT_FAILURE;
}

} // namespace

Started startProgram(const Orders& orders) {
  alignas(16) static char stack[1 << 20];
  Launch launch{orders};
  // With one table of descriptors until the exec, the child's listener is the warden's too.
  const pid_t process = checked(clone(launchProgram, std::end(stack),
                                      CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &launch),
                                "cannot start a process");
  clearenv();
  if (!launch.failure.empty()) throw std::runtime_error(launch.failure);
  return {process, Descriptor(launch.listener)};
}

} // namespace leakproof::sandbox
