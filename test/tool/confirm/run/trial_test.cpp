// What a trial is given, what it reports, and its limits.
#include "test/tool/confirm/run/machine.h"

#include <csignal>
#include <thread>

namespace leakproof::sandbox {
namespace {

using Trial = Machine;
constexpr std::uint64_t megabyte = 1 << 20;
/// Ends a test whose limit fails to.
constexpr Seconds patience{60};

TEST_P(Trial, GetsArgumentsEnvironmentAndInput) {
  setVariable("INHERITED", "a");
  put("typed.txt", "typed");
  const Program program{.command = {"sh", "-c", R"(echo "$INHERITED $OWN $BOTH [$1]"; cat)", "sh"},
                        .environment = {{"OWN", "b"}, {"BOTH", "program"}}};
  const Job job{.arguments = {"two  words"},
                .environment = {{"BOTH", "job"}},
                .stdinFile = project + "/typed.txt"};
  for (int trial = 0; trial < 2; ++trial)
    EXPECT_EQ(orThrow(sandbox().run(program, job)).outputTail, "a b job [two  words]\ntyped");
}

TEST_P(Trial, TalksToTheProbes) {
  const std::string bytes("a\0b", 3);
  const Outcome outcome =
      run({"input", "record", "one", "record", "two", "crash"}, {.input = bytes});
  EXPECT_EQ(outcome.records, "onetwo");
  EXPECT_EQ(run({"input"}, {.input = bytes}).outputTail, bytes);
}

TEST_P(Trial, TellsAnExitFromASignal) {
  EXPECT_EQ(describe(run({"exit", "134"})), "exited with status 134");
  const Outcome crashed = run({"crash"});
  EXPECT_EQ(crashed.ending, Ending::Signalled);
  EXPECT_EQ(crashed.code, SIGABRT);
}

TEST_P(Trial, SaysWhyItCannotStart) {
  EXPECT_EQ(errorOf(sandbox().run({.command = {"./absent"}}, {})),
            "cannot run ./absent: No such file or directory");
  EXPECT_TRUE(contains(errorOf(sandbox().run(subject(), {.stdinFile = base + "/absent"})),
                       "cannot open the standard input"));
  EXPECT_TRUE(
      contains(errorOf(sandbox().run(subject(), {.stdinFile = base})), "not a regular file"));
}

TEST_P(Trial, KeepsTheTailOfAFlood) {
  const Outcome outcome = run({"flood", "32"}, {.limits = {.outputTail = 8}});
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.outputTail, "xxxxxend");
  EXPECT_EQ(outcome.errorTail, "xxxxxxxx");
}

TEST_P(Trial, EndsAHangAndAnEndlessFlood) {
  for (const std::vector<std::string>& steps :
       {std::vector<std::string>{"hang"}, {"flood", "-1"}}) {
    const Outcome outcome = run(steps, {.limits = {.time = Seconds(0.1)}});
    EXPECT_EQ(outcome.ending, Ending::TimeLimit);
    EXPECT_GE(outcome.wallTime, Seconds(0.1));
  }
}

TEST_P(Trial, MeasuresItsOwnMemory) {
  const std::string heldByLeakproof(128 * megabyte, 'x');
  const std::uint64_t peak = run({"allocate", "40"}).peakMemory;
  EXPECT_GE(peak, 40 * megabyte);
  EXPECT_LT(peak, heldByLeakproof.size() / 2);
}

TEST_P(Trial, LimitsTheMemoryOfAllItsProcesses) {
  const Job job{.limits = {.time = patience, .memory = 48 * megabyte}};
  EXPECT_EQ(run({"allocate", "64", "hang"}, job).ending, Ending::MemoryLimit);
  EXPECT_EQ(run({"allocate", "64"}, job).ending, Ending::MemoryLimit);
  EXPECT_EQ(run({"fork", "fork", "allocate", "20", "hang"}, job).ending, Ending::MemoryLimit);
}

TEST_P(Trial, CountsSharedPagesOnce) {
  const Job job{.limits = {.time = Seconds(0.25), .memory = 48 * megabyte}};
  EXPECT_EQ(run({"allocate", "20", "fork", "fork", "hang"}, job).ending, Ending::TimeLimit);
}

TEST_P(Trial, LimitsTheDisk) {
  const Job job{.limits = {.time = patience, .disk = 4 * megabyte}};
  put("data.bin", std::string(6 * megabyte, 'd'));
  EXPECT_EQ(run({"fill", "part", "hang"}, job).ending, Ending::DiskLimit);
  EXPECT_EQ(run({"fill", "part"}, job).ending, Ending::DiskLimit);
  EXPECT_TRUE(succeeded(run({"save", "small"}, job)));
}

TEST_P(Trial, LimitsTheRecords) {
  const Outcome outcome =
      run({"record", "0123456789", "hang"}, {.limits = {.time = patience, .records = 4}});
  EXPECT_EQ(outcome.ending, Ending::RecordLimit);
  EXPECT_EQ(outcome.records, "0123");
}

TEST_P(Trial, MayUseThreadsDevicesAndTemporaryFiles) {
  EXPECT_TRUE(succeeded(run({"tmpfile"})));
  EXPECT_EQ(run({"threads"}).records, "tttttttt");
  const Outcome outcome = runShell("echo a > /dev/null && echo b > /dev/stdout && mktemp >&2");
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.outputTail, "b\n");
}

TEST_P(Trial, RunsBesideOthers) {
  put("model.bin", "old");
  sandbox();
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread)
    threads.emplace_back([this, name = std::to_string(thread)] {
      for (int trial = 0; trial < 5; ++trial) {
        const Outcome outcome = run({"load", "model.bin", "save", "model.bin", "record", name});
        EXPECT_EQ(outcome.outputTail + outcome.records, "old" + name);
      }
    });
}

TEST_P(Trial, CanBeCancelledAloneOrWithAll) {
  sandbox();
  const auto soon = [](auto action) {
    return std::jthread([action] {
      std::this_thread::sleep_for(Seconds(0.05));
      action();
    });
  };
  const Cancellation one;
  const std::jthread first = soon([&] { one.cancel(); });
  EXPECT_EQ(run({"hang"}, {.cancellation = &one}).ending, Ending::Cancelled);
  EXPECT_TRUE(succeeded(run({})));
  const std::jthread second = soon([&] { sandbox().cancel(); });
  EXPECT_EQ(run({"hang"}).ending, Ending::Cancelled);
  EXPECT_EQ(run({}).ending, Ending::Cancelled);
}

INSTANTIATE_TEST_SUITE_P(Under, Trial,
                         testing::Values(Isolation::Bubblewrap, Isolation::Landlock,
                                         Isolation::None),
                         isolationName);

} // namespace
} // namespace leakproof::sandbox
