// A trial changes no file of the user's, and never scores a stale one unnoticed.
#include "test/tool/confirm/run/machine.h"

#include <fcntl.h>

namespace leakproof::sandbox {
namespace {

class Files : public Machine {
protected:
  /// The trial reads back what it saved, and the next one finds the original.
  void expectPrivate(const std::string& path) {
    sandbox();
    const auto before = snapshot();
    for (int trial = 0; trial < 2; ++trial) {
      const Outcome outcome = run({"load", path, "save", path, "load", path});
      EXPECT_TRUE(succeeded(outcome)) << path;
      EXPECT_EQ(outcome.outputTail, "oldnew") << path;
    }
    EXPECT_TRUE(snapshot() == before) << path;
  }
};

TEST_P(Files, InTheWorkingFolderArePrivate) {
  put("out/model.bin", "old");
  fs::create_symlink("out/model.bin", project + "/relative");
  fs::create_symlink(project + "/out", project + "/absolute");
  for (const char* path : {"out/model.bin", "relative", "absolute/model.bin"}) expectPrivate(path);
}

TEST_P(Files, AboveTheWorkingFolderArePrivate) {
  put("../results/model.bin", "old");
  put("model.bin", "old");
  expectPrivate("../results/model.bin");
}

TEST_P(Files, ArePrivateWhereverTheWorkingFolderIs) {
  for (const std::string& folder : {home, home + "/project", temporary, elsewhere}) {
    instance.reset();
    project = folder;
    put("model.bin", "old");
    expectPrivate("model.bin");
  }
}

TEST_P(Files, ArePrivateWhateverTheirSize) {
  put("model.bin", "");
  fs::resize_file(project + "/model.bin", 17 << 20);
  const auto before = snapshot();
  EXPECT_EQ(run({"save", "model.bin", "load", "model.bin"}).outputTail, "new");
  EXPECT_EQ(runShell("wc -c < model.bin").outputTail, "17825792\n");
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, CanBeReplacedForOneTrial) {
  put("rows", "old");
  put("../data/rows", "old");
  put(elsewhere + "/rows", "old");
  fs::create_symlink(elsewhere + "/rows", project + "/link");
  sandbox();
  const auto before = snapshot();
  const std::string above = fs::canonical(project + "/../data/rows");
  const std::vector<std::string> steps{"load", "rows", "load", "../data/rows",
                                       "load", "link", "load", above};
  const Job job{.files = {{project + "/rows", "a"}, {above, "b"}, {project + "/link", "c"}}};
  EXPECT_EQ(run(steps, job).outputTail, "abcb");
  EXPECT_EQ(run(steps).outputTail, "oldoldoldold");
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, InTheHomeArePrivate) {
  put(home + "/.config/app/state", "old");
  sandbox();
  const auto before = snapshot();
  const std::string script = "cat ~/.config/app/state; echo new > ~/.config/app/state; "
                             "cat ~/.config/app/state; mkdir ~/fresh $TMPDIR/fresh";
  for (int trial = 0; trial < 2; ++trial) {
    const Outcome outcome = runShell(script);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.outputTail, "oldnew\n");
  }
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, ComeBackAfterEveryKindOfChange) {
  for (const char* name : {"a", "b", "c", "d/e"}) put(name, name);
  const auto before = snapshot();
  EXPECT_TRUE(succeeded(run({"remove", "a", "rename", "b", "z", "truncate", "c", "mkdir", "y",
                             "save", "y/x", "chmod", "y", "chmod", "d"})));
  EXPECT_EQ(runShell("ls; cat a b c d/e").outputTail, "a\nb\nc\nd\nabcd/e");
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, CanBeRenamedFromTheTemporaryFolder) {
  put("model.bin", "old");
  const Outcome outcome =
      runShell("'" + subject().command[0] +
               "' save $TMPDIR/part rename $TMPDIR/part model.bin load model.bin");
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.outputTail, "new");
}

TEST_P(Files, ByAbsolutePathAreRedirectedOrTheDenialIsReported) {
  for (const std::string& folder : {project, home, temporary, base})
    put(folder + "/model.bin", "old");
  const auto before = snapshot();
  for (const std::string& folder : {project, home, temporary, base}) {
    const std::string path = folder + "/model.bin";
    const Outcome outcome = run({"save", path, "load", path});
    if (GetParam() == Isolation::Bubblewrap)
      EXPECT_EQ(outcome.outputTail, "new");
    else
      EXPECT_EQ(outcome.deniedWrite, path);
  }
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, ElsewhereCannotBeChangedInAnyWay) {
  const std::string model = elsewhere + "/model.bin";
  put(model, "old");
  put("own", "own");
  fs::create_symlink(model, project + "/link");
  fs::create_symlink(elsewhere, project + "/folder");
  fs::create_symlink(elsewhere + "/absent", project + "/dangling");
  const auto before = snapshot();
  const std::vector<std::vector<std::string>> attempts = {
      {"save", model},         {"save", "link"},         {"save", "folder/model.bin"},
      {"save", "dangling"},    {"save", "folder/fresh"}, {"remove", "folder/model.bin"},
      {"mkdir", "folder/new"}, {"chmod", "link"},        {"touch", model},
      {"truncate", model},     {"rename", "own", model}, {"rename", model, "own"}};
  for (const auto& steps : attempts) {
    const Outcome outcome = run(steps);
    EXPECT_EQ(outcome.code, 1) << steps[0] << " " << steps[1];
    EXPECT_TRUE(contains(outcome.deniedWrite.value_or(""), elsewhere))
        << steps[0] << " " << steps[1];
  }
  EXPECT_EQ(run({"load", "link"}).outputTail, "old");
  EXPECT_TRUE(snapshot() == before);
}

TEST_P(Files, AreNotCalledDeniedIfTheCallFailsAnyway) {
  const Outcome outcome = run(
      {"mkdir", elsewhere, "remove", elsewhere + "/absent", "save", elsewhere + "/absent/file"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.deniedWrite, std::nullopt);
}

TEST_P(Files, ThatAreNamedPipesReachNobodyOutside) {
  const std::string pipe = elsewhere + "/pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const Descriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
  EXPECT_EQ(run({"save", pipe}).deniedWrite, pipe);
  EXPECT_EQ(readToEnd(reader.get()), "");
}

TEST_P(Files, InSharedMemoryAreTheTrialsOwn) {
  const std::string name = fs::path(base).filename();
  EXPECT_TRUE(succeeded(run({"semaphore", name})));
  EXPECT_FALSE(fs::exists("/dev/shm/sem." + name));
  const std::string existing = "/dev/shm/" + name;
  put(existing, "old");
  EXPECT_EQ(run({"load", existing, "save", existing}).outputTail, "old");
  EXPECT_EQ(readFile(existing), "old");
  fs::remove(existing);
}

INSTANTIATE_TEST_SUITE_P(Under, Files, testing::Values(Isolation::Bubblewrap, Isolation::Landlock),
                         isolationName);

} // namespace
} // namespace leakproof::sandbox
