// Which isolation is used on machines that lack one. Each test changes a child process for good.
#include "test/tool/confirm/run/machine.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mount.h>

#include <iostream>

namespace leakproof::sandbox {
namespace {

/// As the seccomp profile of a container does.
void forbidNamespaces(bool andLandlock) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 0);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
  const scmp_arg_cmp newMounts{0, SCMP_CMP_MASKED_EQ, CLONE_NEWNS, CLONE_NEWNS};
  seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1, &newMounts);
  if (andLandlock)
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
  checked(seccomp_load(filter), "seccomp");
  seccomp_release(filter);
}

void forbidSeccomp() {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
  checked(seccomp_load(filter), "seccomp");
  seccomp_release(filter);
}

void mountTemporaryFileSystem(const std::string& folder) {
  const std::string user = std::to_string(geteuid());
  const std::string group = std::to_string(getegid());
  checked(unshare(CLONE_NEWUSER | CLONE_NEWNS), "unshare");
  writeFile("/proc/self/setgroups", "deny");
  writeFile("/proc/self/uid_map", user + " " + user + " 1");
  writeFile("/proc/self/gid_map", group + " " + group + " 1");
  fs::create_directories(folder);
  checked(mount("none", folder.c_str(), "tmpfs", 0, nullptr), "mount");
}

class Choice : public Machine {
protected:
  /// Prints the isolation and what a trial of `steps` prints, or else the refusal, and exits.
  void report(std::vector<std::string> steps = {"save", "model.bin", "load", "model.bin"}) {
    put("model.bin", "old");
    options.workingFolder = project;
    if (auto made = Sandbox::create(options)) {
      instance = std::move(*made);
      const Outcome outcome = run(std::move(steps));
      const std::string printed = outcome.outputTail + (outcome.deniedWrite ? " (denied)" : "");
      std::cerr << nameOf(instance->isolation()).str() << " " << printed << " "
                << readFile(project + "/model.bin");
      instance.reset();
    } else {
      std::cerr << llvm::toString(made.takeError());
    }
    _exit(0);
  }
  const testing::ExitedWithCode done{0};
};

TEST_F(Choice, PrefersBubblewrap) { EXPECT_EXIT(report(), done, "bubblewrap new old"); }

TEST_F(Choice, TakesLandlockWhereNamespacesAreForbidden) {
  EXPECT_EXIT((forbidNamespaces(false), report()), done, "landlock new old");
}

TEST_F(Choice, TakesLandlockWithoutBubblewrap) {
  setVariable("PATH", home);
  EXPECT_EXIT(report(), done, "landlock new old");
}

TEST_F(Choice, RefusesWithTheReasonsIfNeitherWorks) {
  EXPECT_EXIT((forbidNamespaces(true), report()), done,
              "not run\n  bubblewrap: .*namespace.*\n  landlock: the kernel does not offer "
              "Landlock.*--isolation none");
}

TEST_F(Choice, DoesNotReplaceTheOneThatWasAskedFor) {
  options.isolation = Isolation::Bubblewrap;
  EXPECT_EXIT((forbidNamespaces(false), report()), done, "cannot be isolated");
}

TEST_F(Choice, RunsWithoutIsolationOnRequest) {
  options.isolation = Isolation::None;
  EXPECT_EXIT((forbidNamespaces(true), report()), done, "none new old");
}

TEST_F(Choice, KeepsTheOriginalsWithoutIsolation) {
  options.isolation = Isolation::None;
  put("large.bin", "");
  fs::resize_file(project + "/large.bin", 17 << 20);
  put("../above.bin", "old");
  const std::vector<std::string> steps{"save", "large.bin", "load", "large.bin"};
  EXPECT_EXIT(report(steps), done, "none new old");
  EXPECT_EXIT(report({"save", "../above.bin", "load", "../above.bin"}), done, "none new old");
  EXPECT_EQ(readFile(project + "/../above.bin"), "old");
  EXPECT_EXIT((forbidSeccomp(), report(steps)), done, "none new old");
  EXPECT_EQ(fs::file_size(project + "/large.bin"), 17U << 20);

  fs::resize_file(project + "/large.bin", std::uint64_t{5} << 30);
  EXPECT_EXIT((forbidSeccomp(), report(steps)), done, "not run.*large.bin.*too large");
}

TEST_F(Choice, CopesWithAVolumeInTheWorkingFolder) {
  const auto reportWithVolume = [&] {
    mountTemporaryFileSystem(project + "/data");
    put("data/rows", "rows");
    report({"load", "data/rows", "save", "data/rows", "load", "data/rows", "save", "fresh", "load",
            "fresh", "save", "model.bin", "load", "model.bin"});
  };
  EXPECT_EXIT(reportWithVolume(), done, "landlock rowsnewnewnew old");
  // The files beside the volume are read-only.
  options.isolation = Isolation::Bubblewrap;
  EXPECT_EXIT(reportWithVolume(), done, "bubblewrap rowsnewnewold \\(denied\\) old");
}

TEST_F(Choice, StartsAgainWhenAFolderVanishesUnderBubblewrap) {
  const auto reportWithOneFailure = [&] {
    const std::string path = std::getenv("PATH");
    const std::string failOnce = R"(mkdir "$0.tried" 2>&- && echo 'bwrap: gone' >&2 && exit 1)";
    const std::string passOn = "PATH='" + path + R"(' exec bwrap "$@")";
    writeFile(home + "/bwrap", "#!/bin/sh\n" + failOnce + "\n" + passOn + "\n");
    fs::permissions(home + "/bwrap", fs::perms::owner_all);
    setVariable("PATH", home + ":" + path);
    options.workingFolder = home;
    std::cerr << llvm::toString(Sandbox::create(options).takeError())
              << "failed once: " << fs::exists(home + "/bwrap.tried") << ", ";
    report();
  };
  options.isolation = Isolation::Bubblewrap;
  EXPECT_EXIT(reportWithOneFailure(), done, "^failed once: 1, bubblewrap new old");
}

} // namespace
} // namespace leakproof::sandbox
