#include "test/tool/fix/examples.h"

#include <algorithm>
#include <sstream>

namespace leakproof::testing {
namespace {

class Pages : public Examples {
protected:
  Strings checks() const {
    Strings names;
    std::istringstream lines(run("leakproof rules").out);
    for (std::string line; std::getline(lines, line);)
      names.push_back(line.substr(10, line.find(' ') - 10));
    return names;
  }

  static std::string pageOf(const std::string& check) {
    return contents(LEAKPROOF_DOCS "/checks/" + check + ".md");
  }
};

TEST_F(Pages, EachCheckHasOne) {
  ASSERT_EQ(checks().size(), 8U);
  for (const std::string& check : checks()) {
    EXPECT_TRUE(pageOf(check).starts_with("# leakproof-" + check + "\n"));
    EXPECT_EQ(run("leakproof rules " + check).out, pageOf(check));
    EXPECT_EQ(run("leakproof rules leakproof-" + check).out, pageOf(check));
  }
  const Output unknown = run("leakproof rules fit");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_NE(unknown.err.find("no check 'fit'"), std::string::npos);
}

TEST_F(Pages, ExamplesAreFlaggedWhereMarkedAndRun) {
  Strings programs;
  for (const std::string& check : checks()) {
    SCOPED_TRACE(check);
    const Strings blocks = blocksOf(pageOf(check), "cpp");
    ASSERT_EQ(blocks.size(), 2U);
    const std::string before = blocks[0].substr(0, blocks[0].find("// flagged"));
    const auto line = 3 + std::ranges::count(before, '\n');
    put("leaky.cpp", programs.emplace_back(programOf(blocks[0])));
    EXPECT_EQ(run("leakproof check leaky.cpp").findings(),
              Strings{"leaky.cpp:" + std::to_string(line) + " " + check});
    put("repaired.cpp", programs.emplace_back(programOf(blocks[1])));
    const Output clean = run("leakproof check --require-pipeline repaired.cpp");
    EXPECT_EQ(clean.status, 0) << clean.out << clean.err;
  }
  expectToRun(programs);
}

class Explain : public Pages {
protected:
  static void putExample(const std::string& file, const std::string& check, int which) {
    put(file, programOf(blocksOf(pageOf(check), "cpp").at(which)));
  }
};

TEST_F(Explain, PrintsWhatTheManualShows) {
  putExample("train.cpp", "fit-before-split", 0);
  const Output output = run("leakproof explain train.cpp");
  EXPECT_EQ(output.status, 0);
  EXPECT_EQ("$ leakproof explain train.cpp\n" + output.out,
            blocksOf(contents(LEAKPROOF_DOCS "/explain.md"), "console").at(0));
}

TEST_F(Explain, SaysWhyNothingWasFlagged) {
  putExample("folds.cpp", "fit-before-cv", 1);
  const std::string text = run("leakproof explain folds.cpp").out;
  for (const char* part : {"cross-validation", "features of training rows", "no finding"})
    EXPECT_NE(text.find(part), std::string::npos) << text;

  put("none.cpp", programOf("Model model(load());\n"));
  const std::string none = run("leakproof explain none.cpp").out;
  EXPECT_TRUE(none.starts_with("No rows were seen to be held out")) << none;
  EXPECT_NE(none.find("reads rows from rows.txt"), std::string::npos) << none;
}

TEST_F(Explain, GraphKeepsNamesAsText) {
  putExample("a \"b\" &lt;.cpp", "fit-on-test", 0);
  const Output output = run("leakproof explain --format dot a*.cpp | dot -Tsvg");
  EXPECT_EQ(output.status, 0) << output.err;
  EXPECT_NE(output.out.find(">a &quot;b&quot; &amp;lt;.cpp:8<"), std::string::npos) << output.out;
  EXPECT_NE(output.out.find("stroke=\"red\""), std::string::npos);
}

TEST_F(Explain, FailsOnBadInput) {
  EXPECT_EQ(run("leakproof explain absent.cpp").status, 2);
  EXPECT_EQ(run("leakproof explain --format png").status, 2);
}

} // namespace
} // namespace leakproof::testing
