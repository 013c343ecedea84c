// However a trial or leakproof ends, no process and no scratch folder is left.
#include "test/tool/confirm/run/machine.h"
#include "tool/confirm/build/build.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

namespace leakproof::sandbox {
namespace {

bool eventually(const std::function<bool()>& condition) {
  // Processes come and go as a daemon forks, so what held once is not asked again.
  for (int tries = 0; tries < 4000; ++tries, usleep(5000))
    if (condition()) return true;
  return false;
}

class Cleanup : public Machine {
protected:
  /// A trial that starts a daemon, then takes `last`. Its processes name `base`, as do the
  /// helpers'.
  std::vector<std::string> daemonThen(const std::string& last) const {
    return {"record", base, "save", "model.bin", "daemon", last};
  }

  std::ptrdiff_t processesNaming(const std::string& text) const {
    return std::ranges::count_if(childrenOf("/proc"), [&](const std::string& process) {
      const Descriptor line(open((process + "/cmdline").c_str(), O_RDONLY | O_CLOEXEC));
      return readToEnd(line.get()).find(text) != std::string::npos;
    });
  }
  std::ptrdiff_t trialProcesses() const {
    return processesNaming(std::string("record\0", 7) + base);
  }

  /// Starts a stand-in for leakproof, in a process group of its own, whose trial hangs.
  pid_t startLeakproof(Seconds timeLimit) {
    const pid_t leakproof = fork();
    if (leakproof == 0) {
      setpgid(0, 0);
      std::signal(SIGINT, SIG_DFL);
      run(daemonThen("hang"), {.limits = {.time = timeLimit}});
      _exit(0);
    }
    EXPECT_TRUE(eventually([&] { return trialProcesses() >= 2; }));
    return leakproof;
  }
};

TEST_P(Cleanup, EndsTheDaemonsOfATrial) {
  EXPECT_TRUE(succeeded(run(daemonThen("input"))));
  EXPECT_EQ(trialProcesses(), 0);
  EXPECT_EQ(run(daemonThen("crash")).ending, Ending::Signalled);
  EXPECT_EQ(trialProcesses(), 0);
  EXPECT_EQ(run(daemonThen("hang"), {.limits = {.time = Seconds(0.1)}}).ending, Ending::TimeLimit);
  EXPECT_EQ(trialProcesses(), 0);
}

TEST_P(Cleanup, FollowsCtrlCAndAKilledLeakproof) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const pid_t leakproof = startLeakproof(Seconds(60));
    EXPECT_FALSE(childrenOf(temporary).empty());
    kill(-leakproof, signal);
    waitFor(leakproof);
    EXPECT_TRUE(eventually([&] { return processesNaming(base) == 0; }));
    EXPECT_TRUE(childrenOf(temporary).empty());
  }
}

TEST_P(Cleanup, FollowsAnInterruptedBuild) {
  const std::string cache = home + "/.cache/leakproof/programs";
  const pid_t leakproof = fork();
  if (leakproof == 0) {
    errorOf(build(sandbox(),
                  ShellRecipe{"while : > started; do : > $((i += 1)); done # " + base, "true"},
                  {}));
    _exit(0);
  }
  EXPECT_TRUE(eventually([&] {
    const std::vector<std::string> builds = childrenOf(cache);
    return !builds.empty() &&
           fs::exists(builds[0] + std::string(copyMarker) + project + "/started");
  }));
  kill(leakproof, SIGKILL);
  waitFor(leakproof);
  EXPECT_TRUE(eventually([&] { return processesNaming(base) == 0; }));
  EXPECT_TRUE(childrenOf(cache).empty());
}

TEST_P(Cleanup, KeepsTheTimeLimitWhileLeakproofHangs) {
  const pid_t leakproof = startLeakproof(Seconds(1));
  kill(leakproof, SIGSTOP);
  EXPECT_TRUE(eventually([&] { return trialProcesses() == 0; }));
  kill(leakproof, SIGKILL);
  waitFor(leakproof);
  EXPECT_TRUE(eventually([&] { return childrenOf(temporary).empty(); }));
}

INSTANTIATE_TEST_SUITE_P(Under, Cleanup,
                         testing::Values(Isolation::Bubblewrap, Isolation::Landlock,
                                         Isolation::None),
                         isolationName);

} // namespace
} // namespace leakproof::sandbox
