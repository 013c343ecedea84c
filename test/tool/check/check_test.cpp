#include "test/checks/program/workspace.h"

namespace leakproof::testing {
namespace {

class Check : public Workspace {
protected:
  void SetUp() override {
    Workspace::SetUp();
    putProgram();
  }

  Output check(const std::string& arguments = "") const {
    return run("leakproof check " + arguments);
  }

  static void expectPart(const std::string& text, const std::string& part) {
    EXPECT_NE(text.find(part), std::string::npos) << "no '" << part << "' in:\n" << text;
  }

  void expectRefusal(const std::string& command, const std::string& part) const {
    const Output refused = run(command);
    EXPECT_EQ(refused.status, 2) << command;
    EXPECT_EQ(refused.out, "");
    expectPart(refused.err, part);
  }
};

TEST_F(Check, PrintsAFindingAsACompilerWould) {
  const Output leaky = check();
  EXPECT_EQ(leaky.status, 1);
  EXPECT_TRUE(leaky.out.starts_with("src/prepare.cpp:14:3: warning: ")) << leaky.out;
  expectPart(leaky.out,
             " [leakproof-fit-before-split]\n   14 |   centre(rows);\n      |   ^~~~~~~~~~~~\n");
  expectPart(leaky.out, ": note: ");
  EXPECT_EQ(leaky.err, "leakproof: 4 files read, 1 pipeline found, 1 finding\n");
}

TEST_F(Check, CountsWhatItUnderstoodWhenClean) {
  edit("src/prepare.cpp", "centre(rows);", "");
  const Output clean = check("main.cpp");
  EXPECT_EQ(clean.status, 0);
  EXPECT_EQ(clean.out, "");
  EXPECT_EQ(clean.err, "leakproof: 4 files read, 1 pipeline found, 0 findings\n");
}

TEST_F(Check, FindsTheSameLeakUnderLibcxx) {
  if (!hasLibcxx()) GTEST_SKIP() << "libc++ is not installed";
  EXPECT_EQ(check("-- -stdlib=libc++").out, check().out);
}

TEST_F(Check, SaysWhenItHasCheckedNothing) {
  put("main.cpp", "int main() {}");
  const Output empty = check("main.cpp");
  EXPECT_EQ(empty.status, 0);
  expectPart(empty.err, "0 pipelines found, 0 findings; no training");
}

TEST_F(Check, PassesWhereAnyOrderOfTheTrainingSideIsRead) {
  edit("src/prepare.cpp", "centre(rows);", "");
  edit("main.cpp", "for (const Row& row : parts.train) {",
       "for (unsigned i = 0; i < 99; ++i) { const Row& row = parts.train[i ^ (i >> 1)];");
  const Output clean = check();
  EXPECT_EQ(clean.status, 0);
  expectPart(clean.err, "1 pipeline found");
}

TEST_F(Check, IsIncompleteWhereTheTrainingRowsCannotBeTold) {
  put("main.cpp", R"(#include "table.h"
#include <cstdio>
int main() {
  const Table rows = load("rows.csv");
  double w = 0;
  for (unsigned i = 0; i < 99; ++i) {
    const Row& row = rows[i ^ (i >> 1)];
    w += 0.01 * (row.y - w * row.x[0]) * row.x[0];
  }
  int correct = 0;
  for (unsigned i = 100; i < rows.size(); ++i) correct += (w * rows[i].x[0] > 0.5) == rows[i].y;
  std::printf("%d", correct);
})");
  const Output lost = check();
  EXPECT_EQ(lost.status, 2);
  expectPart(lost.err, "could not be told apart from the scored ones");
}

TEST_F(Check, ShowsOnlyTheNamedProgramsFindingsAndEachOnce) {
  put("other.cpp", "int main() {}");
  put("twin.cpp", contents("main.cpp"));
  EXPECT_EQ(check("other.cpp").status, 0);
  EXPECT_EQ(check("include/table.h").findings(), Strings{leakInPrepare});
}

TEST_F(Check, ReadsFilesAsPeopleSaveThem) {
  const Output plain = check();
  edit("src/prepare.cpp", "\n\n", "\n// caf\xe9\n");
  run(R"(sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' main.cpp src/* include/*)");
  const Output saved = check();
  EXPECT_EQ(saved.out, plain.out);
  EXPECT_EQ(saved.err, plain.err);
}

TEST_F(Check, KeepsControlCharactersOffTheTerminal) {
  edit("src/prepare.cpp", "centre(rows);", "centre(rows); // \x1b[2J");
  expectPart(check().out, "centre(rows); // ?[2J");
}

TEST_F(Check, GoesOnPastAnUnrelatedMissingHeaderAndSaysSo) {
  edit("main.cpp", "<cstdio>", "<cstdio>\n#include <plot.h>");
  const Output partial = check();
  EXPECT_EQ(partial.findings(), Strings{leakInPrepare});
  expectPart(partial.err, "plot.h");
}

TEST_F(Check, DoesNotPassWhenRowsGoIntoCodeFromAMissingHeader) {
  edit("src/prepare.cpp", "#include \"table.h\"", "#include \"table.h\"\n#include <steps.h>");
  const std::string before = contents("src/prepare.cpp");
  for (const char* step : {"steps::normalize(rows);", "in_parallel([&] { centre(rows); });",
                           "for (Row& row : steps::all(rows)) row.x[0] -= rows[0].x[0];"}) {
    put("src/prepare.cpp", before);
    edit("src/prepare.cpp", "centre(rows);", step);
    const Output output = check();
    EXPECT_NE(output.status, 0) << step << output.err;
  }
}

TEST_F(Check, DoesNotPassWhenAMissingHeaderHidesThePipeline) {
  std::filesystem::remove("include/table.h");
  expectRefusal("leakproof check main.cpp", "table.h");
}

TEST_F(Check, DoesNotPassWhenAnErrorSwallowsMain) {
  edit("main.cpp", "int main", "int PLOT_API main");
  expectRefusal("leakproof check main.cpp", "its errors hide 'main'");
}

TEST_F(Check, ExplainsBadInput) {
  put("notes.txt", "");
  put("broken/compile_commands.json", "[{");
  put("bad.yaml", "version: 1\nlibrary: mine\nnonsense: 1\n");
  expectRefusal("leakproof", "Usage:");
  expectRefusal("leakproof chek", "unknown command 'chek'");
  expectRefusal("leakproof main.cpp", "try 'leakproof check main.cpp'");
  expectRefusal("leakproof check --nonsense", "--nonsense");
  expectRefusal("leakproof check -std=c++17 main.cpp", "'-std=c++17' is a compiler flag");
  expectRefusal("leakproof check --exclude -Iold -Iinclude", "'-Iinclude' is a compiler flag");
  expectRefusal("leakproof check --diff --output a.patch", "save it with '> FILE'");
  expectRefusal("leakproof check --models bad.yaml --output bad.yaml", "would overwrite");
  expectRefusal("leakproof check --jobs many", "many");
  expectRefusal("leakproof check absent.cpp", "'absent.cpp' does not exist");
  expectRefusal("leakproof check notes.txt", "not a C or C++ source");
  expectRefusal("leakproof check broken", "compile_commands.json");
  expectRefusal("leakproof check .git", "no C or C++ file");
  expectRefusal("leakproof check -p src", "CMAKE_EXPORT_COMPILE_COMMANDS");
  expectRefusal("leakproof check --models bad.yaml", "bad.yaml:3");
  expectRefusal("leakproof check --models absent.yaml", "absent.yaml");
  expectRefusal("leakproof check main.cpp -- -std=c++99", "c++99");
  expectRefusal("leakproof check >/dev/full", "cannot write");
}

// The run waits for its model file, so how long it takes does not depend on the machine.
TEST_F(Check, ShowsProgressOnlyOnATerminal) {
  const std::string slowly = "mkfifo m.yaml; (sleep 3; echo '{version: 1, library: mine, "
                             "namespaces: [mine]}' >m.yaml) & ";
  const std::string command = "leakproof check --models m.yaml";
  const Output shown = run(slowly + "TERM=xterm script -qec '" + command + "' /dev/null");
  expectPart(shown.out, "\r\x1b[Kleakproof: 2 s, ");
  expectPart(shown.out, "1 finding");
  EXPECT_EQ(run("rm m.yaml; " + slowly + command).err,
            "leakproof: 4 files read, 1 pipeline found, 1 finding\n");
}

TEST_F(Check, DescribesItself) {
  expectPart(run("leakproof --version").out, "(LLVM ");
  expectPart(run("leakproof --help").out, "Examples:");
  expectPart(check("--help").out, "--no-cache");
}

TEST_F(Check, IsNotSwitchedOffByAConfigurationAboutOtherChecks) {
  put(".clang-tidy", "Checks: '-*,bugprone-*'\n");
  EXPECT_EQ(check().findings(), Strings{leakInPrepare});
  put(".clang-tidy", "Checks: '-*,bugprone-*,-leakproof-fit-on-test'\n");
  EXPECT_EQ(check().findings(), Strings{leakInPrepare});
  put(".clang-tidy", "Checks: '-*,bugprone-*,-leakproof-fit-before-split'\n");
  EXPECT_EQ(check().status, 0);
}

TEST_F(Check, ReadsAConfigurationForAnyVersionOfClangTidy) {
  edit("src/prepare.cpp", "  centre(rows);", "#ifdef SCALE\n  centre(rows);\n#endif");
  for (const std::string other : {"AnalyzeTemporaryDtors: false\n", "RemovedArgs: [-x]\r\n",
                                  "# caf\xe9\n", "\xef\xbb\xbf---\nWarningsAsErrors:\n"}) {
    put(".clang-tidy", other + "ExtraArgs: [-DSCALE]\n");
    EXPECT_EQ(check().status, 1) << other;
    put(".clang-tidy", other + "ExtraArgs: [-DSCALE]\nChecks: |\n  a,\n  -leakproof-fit-*\n");
    EXPECT_EQ(check().status, 0) << other;
  }
  put(".clang-tidy", "Checks: 'a\nExtraArgs: [-DSCALE]\n");
  expectRefusal("leakproof check", ".clang-tidy:1:1: error: this file is ignored");
  put(".clang-tidy", "Checks: 'a\n");
  EXPECT_EQ(check().status, 0);
  expectPart(check().err, "note: this file is ignored");
}

TEST_F(Check, HonoursWarningsAsErrors) {
  put(".clang-tidy", "WarningsAsErrors: 'leakproof-*'\n");
  const Output strict = check();
  expectPart(strict.out, "14:3: error: ");
  expectPart(strict.out, "[leakproof-fit-before-split,-warnings-as-errors]");
}

TEST_F(Check, ReportsANoLintBlockWithoutAnEnd) {
  edit("src/prepare.cpp", "\n\n", "\n// NOLINTBEGIN\n");
  const Output open = check();
  EXPECT_EQ(open.findings(), Strings{leakInPrepare});
  expectPart(open.err, "src/prepare.cpp:2:4: error: unmatched");
}

TEST_F(Check, RunsAtOnceShareACacheAndAgreeWithNone) {
  const std::string expected = check("--no-cache -j1").out;
  ASSERT_FALSE(std::filesystem::exists(cache));
  run("for n in 1 2 3; do leakproof check >../$n & done; wait; leakproof check >../4");
  for (const char* file : {"../1", "../2", "../3", "../4"}) EXPECT_EQ(contents(file), expected);
}

} // namespace
} // namespace leakproof::testing
