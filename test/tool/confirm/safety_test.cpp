// Whatever a program does in a trial, `confirm` ends, says so, and leaves nothing behind.
#include "test/tool/confirm/confirming.h"

#include <gmock/gmock.h>

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

namespace leakproof::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
namespace fs = std::filesystem;

class Safety : public Confirm, public ::testing::WithParamInterface<std::string> {
protected:
  void SetUp() override {
    Confirm::SetUp();
    put("model.txt", "mine");
    fs::create_directory("../scratch");
  }

  void TearDown() override {
    EXPECT_EQ(contents("model.txt"), "mine");
    EXPECT_FALSE(fs::exists("large.bin"));
    EXPECT_TRUE(fs::is_empty("../scratch"));
    EXPECT_NE(run(findsSleeper()).status, 0);
    Confirm::TearDown();
  }

  /// The name that the program gives to the processes that it leaves.
  static std::string sleeper() { return "sleeper" + std::to_string(getpid()); }
  static std::string findsSleeper() {
    return "grep -qsa '^" + sleeper() + "' /proc/[0-9]*/cmdline";
  }

  std::string launcher() const { return "env OMP_NUM_THREADS=3 TMPDIR='" + root + "/../scratch' "; }
  static std::string arguments(const std::string& options) {
    return "unruly.cpp --isolation " + GetParam() + " " + options + " -- -fopenmp -w";
  }
  Confirmed act(const std::string& what, const std::string& options = "--no-effect") const {
    return confirm(arguments("--arg=" + what + " " + options), launcher() + "leakproof");
  }

  void survivesOutputAndChildren() const {
    for (const std::string& what : {std::string("flood"), "fork --arg=" + sleeper()}) {
      const Confirmed result = act(what);
      EXPECT_THAT(result.verdicts, ElementsAre("fit-before-split confirmed")) << result.err;
      EXPECT_EQ(result.number("rows"), 40) << what;
      EXPECT_EQ(result.beatsChance(), false) << result.out;
    }
  }

  void namesEachFailure() const {
    for (const auto& [what, cause] : {std::pair<std::string, const char*>{"crash", "Aborted"},
                                      {"memory", "passed its memory limit"},
                                      {"disk", "more than its disk allowance"},
                                      {"hang --budget 1s --arg=" + sleeper(), "budget ran out"}}) {
      const Confirmed result = act(what, "--no-effect --fail-on inflated --jobs 1");
      EXPECT_EQ(result.beatsChance(), std::nullopt) << what;
      EXPECT_THAT(result.err, HasSubstr(cause));
      EXPECT_EQ(result.status, 2) << what;
    }
  }

  void connectsOnlyOnRequest() const {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    pollfd server{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    ASSERT_EQ(bind(server.fd, plain, size) + listen(server.fd, 256) +
                  getsockname(server.fd, plain, &size),
              0);
    const std::string what = "connect --arg=" + std::to_string(ntohs(address.sin_port));
    EXPECT_THAT(act(what).err, HasSubstr("--allow-network"));
    EXPECT_EQ(poll(&server, 1, 0), 0);
    EXPECT_THAT(act(what, "--no-effect --allow-network").verdicts,
                ElementsAre("fit-before-split confirmed"));
    EXPECT_EQ(poll(&server, 1, 0), 1);
    close(server.fd);
  }

  void stopsOnInterrupt() const {
    const Output output =
        run(launcher() + "leakproof confirm " +
            arguments("--shard 1/2 --state ../shard --arg=hang --arg=" + sleeper()) + " & until " +
            findsSleeper() + " || ! kill -0 $!; do sleep 0.05; done; kill -INT $!; wait $!");
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr("interrupted"));
    EXPECT_THAT(run("leakproof merge ../shard").err, HasSubstr("shard 1 of 2 was interrupted"));
  }
};

// One test, so that the program is built once.
TEST_P(Safety, HoldsForAnUnrulyProgram) {
  survivesOutputAndChildren();
  namesEachFailure();
  connectsOnlyOnRequest();
  stopsOnInterrupt();
}

TEST_P(Safety, HoldsForAUserWhoIsNotRoot) {
  std::string tool = "leakproof";
  if (geteuid() == 0) {
    ASSERT_EQ(run("build=$(dirname \"$(command -v leakproof)\")/.. && mkdir ../bin && "
                  "cp \"$build/bin/leakproof\" ../bin && cp -r \"$build/libexec\" .. && "
                  "chown -R 4321:4321 ..")
                  .status,
              0);
    tool = "setpriv --reuid 4321 --regid 4321 --clear-groups env HOME=\"$PWD/..\" "
           "PATH=/usr/local/bin:/usr/bin:/bin ../bin/leakproof";
  }
  const Confirmed result = confirm(arguments(""), launcher() + tool);
  EXPECT_THAT(result.verdicts, ElementsAre("fit-before-split confirmed harmless")) << result.err;
  EXPECT_EQ(result.beatsChance(), false);

  // By its absolute path the model is written in private, or not at all, and that is no pass.
  const Confirmed saved =
      confirm(arguments("--no-effect --arg=save --arg=\"$PWD/model.txt\""), launcher() + tool);
  if (GetParam() == "bubblewrap") {
    EXPECT_THAT(saved.verdicts, ElementsAre("fit-before-split confirmed"));
  } else {
    EXPECT_THAT(saved.verdicts, ElementsAre("fit-before-split inconclusive"));
    EXPECT_THAT(saved.out, HasSubstr("could not be tested: the program was kept from writing"));
  }
}

INSTANTIATE_TEST_SUITE_P(Under, Safety, ::testing::Values("bubblewrap", "landlock"),
                         [](const auto& each) { return each.param; });

} // namespace
} // namespace leakproof::testing
