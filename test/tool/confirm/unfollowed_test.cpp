// A finding that comes with nothing but places: its pipeline was not followed as far as a score.
#include "test/tool/confirm/confirming.h"
#include "tool/confirm/experiments/campaign.h"
#include "tool/confirm/preparation.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace leakproof::testing {
namespace {

using namespace leakproof::confirm;
using ::testing::ElementsAre;

/// Three features and a label, of which a line has those from `first` to before `end`.
std::string sampleLines(std::uint64_t seed, int rows, int first = 0, int end = 4) {
  Random random(seed);
  std::string lines;
  for (int row = 0; row < rows; ++row) {
    const double label = random.uniform() < 0.5;
    const std::array cells{5 + 3 * label + random.normal(), 5 + random.normal(),
                           5 + random.normal(), label};
    for (int column = first; column < end; ++column) lines += fmt::format("{} ", cells[column]);
    lines += '\n';
  }
  return lines;
}

class Unfollowed : public Confirm {
protected:
  void read(const std::string& name) {
    file = name;
    box = orThrow(sandbox::Sandbox::create({}));
    analysed =
        analyseProgram(*box, {.request = {.paths = {name}, .useCache = false}, .options = options});
  }

  Span at(const char* code) const {
    const auto begin = static_cast<std::uint32_t>(contents(file).find(code));
    return {root + "/" + file, 1, 1, begin, begin + 1};
  }

  /// These take the place of what the analysis found.
  void flag(std::vector<Finding> findings, const char* training, const char* scoring) {
    analysed.project.programs[analysed.program].analysis = {
        .findings = std::move(findings),
        .pipelines = {
            {.steps = {{StepKind::Train, at(training)}, {StepKind::Score, at(scoring)}}}}};
    built = buildWithProbes(*box, analysed, options);
  }

  /// Keeps what was found, as if the rows had not been followed exactly.
  void forgetRows() {
    Analysis& analysis = analysed.project.programs[analysed.program].analysis;
    for (Pipeline& each : analysis.pipelines) each.facts = nullptr;
    for (Finding& each : analysis.findings) each.leaks.clear();
    built = buildWithProbes(*box, analysed, options);
  }

  Evidence evidenceWith(const Strings& arguments) {
    Trials trials(*box, built.program, {.job = {.arguments = arguments}});
    Evidence evidence;
    runCampaign(analysed.analysis(), built.plan, trials,
                {.wants = [](std::size_t) { return true; }, .progress = [](const std::string&) {}},
                evidence);
    return evidence;
  }
  Verdict verdictWith(const Strings& arguments) {
    return evidenceWith(arguments).findings.at(0).verdict;
  }
  std::vector<Verdict> verdictsWith(const Strings& arguments) {
    std::vector<Verdict> all;
    for (const FindingEvidence& each : evidenceWith(arguments).findings)
      all.push_back(each.verdict);
    return all;
  }

  const sandbox::BuildOptions options{.progress = [](llvm::StringRef) {}};
  std::string file;
  std::unique_ptr<sandbox::Sandbox> box;
  Analysed analysed;
  Instrumented built;
};

TEST_F(Unfollowed, AFitOnALinkedListNeedsNoProbedScore) {
  read("linked.c");
  flag({{.check = "fit-before-split", .where = at("centre(all")}}, "weights[j] +=", "right +=");
  const Evidence leaky = evidenceWith({});
  EXPECT_EQ(leaky.findings.at(0).verdict, Verdict::Confirmed) << leaky.findings[0].explanation;
  EXPECT_THAT(leaky.pipelines.at(0).printedLine, ::testing::StartsWith("test accuracy"));
  EXPECT_EQ(testAgainstChance(leaky.pipelines[0].shuffles).isShown, false);
  // The mean is now that of the training rows.
  EXPECT_EQ(verdictWith({"150"}), Verdict::Inconclusive);

  flag({{.check = "fit-on-test", .where = at("centre(test")}}, "weights[j] +=", "right +=");
  EXPECT_EQ(verdictWith({"150", "again"}), Verdict::Confirmed);
  EXPECT_EQ(verdictWith({"150"}), Verdict::Inconclusive);
}

TEST_F(Unfollowed, AModelMayHoldBothSides) {
  read("holder.cpp");
  flag({{.check = "fit-before-split", .where = at("prepare(model")}}, "model.learn", "model.count");
  EXPECT_EQ(verdictWith({"all"}), Verdict::Confirmed);
  EXPECT_EQ(verdictWith({}), Verdict::Inconclusive);

  flag({{.check = "fit-on-test", .where = at("prepare(model")},
        {.check = "fit-before-split", .where = at("centre(all")}},
       "model.learn", "model.count");
  const Evidence own = evidenceWith({"own"});
  EXPECT_EQ(own.findings.at(0).verdict, Verdict::Confirmed) << own.findings[0].explanation;
  EXPECT_THAT(own.findings.at(1).explanation, ::testing::HasSubstr("never ran"));
  flag({{.check = "fit-on-test", .where = at("prepare(model")}}, "model.learn", "model.count");
  EXPECT_EQ(verdictWith({}), Verdict::Inconclusive);
  EXPECT_EQ(verdictWith({"all"}), Verdict::Inconclusive);
}

TEST_F(Unfollowed, TheHeldOutFileMayLackLabelsAndTheTrainingFileBeShort) {
  read("unlabelled.c");
  forgetRows();
  for (const auto& [rows, asked] : {std::pair(9, 150), std::pair(150, 50), std::pair(150, 9)}) {
    SCOPED_TRACE(fmt::format("{} rows train, and {} are held out", rows, asked));
    put("known.txt", sampleLines(1, rows));
    put("unknown.txt", sampleLines(2, asked, 0, 3));
    put("truths.txt", sampleLines(2, asked, 3, 4));
    Strings arguments{std::to_string(rows), std::to_string(asked), "3"};
    EXPECT_THAT(verdictsWith(arguments), ElementsAre(Verdict::Confirmed));
    // Each row of the training file still changes all that training gets.
    arguments.emplace_back("honest");
    EXPECT_THAT(verdictsWith(arguments), ElementsAre(Verdict::Inconclusive));
  }
}

TEST_F(Unfollowed, EachCallThatLoadsFitsAndScoresIsWatchedFromWithin) {
  put("train.txt", sampleLines(1, 150));
  put("test.txt", sampleLines(2, 50));
  read("scoring_loads.cpp");
  forgetRows();
  EXPECT_THAT(verdictsWith({}), ElementsAre(Verdict::Confirmed, Verdict::Confirmed));
  EXPECT_THAT(verdictsWith({"kept"}), ElementsAre(Verdict::Confirmed, Verdict::Inconclusive));
}

TEST_F(Unfollowed, FeaturesAndTargetsMayBeInFilesOfOneShape) {
  Random random(1);
  std::string features, targets;
  for (int cell = 1; cell <= 400; ++cell) {
    const double x = random.normal();
    const char end = cell % 200 ? ' ' : '\n';
    features += fmt::format("{}{}", x, end);
    targets += fmt::format("{}{}", 2 * x + random.normal() / 4, end);
  }
  put("in.txt", features);
  put("out.txt", targets);
  read("twin_files.cpp");
  flag({{.check = "fit-before-split", .where = at("peaksOf(x")},
        {.check = "fit-before-split", .where = at("peaksOf(y")}},
       "slopesOf(x", "errors +=");
  // Each fit answers for itself, though one block has both.
  EXPECT_THAT(verdictsWith({"200", "150"}), ElementsAre(Verdict::Confirmed, Verdict::Inconclusive));
  EXPECT_THAT(verdictsWith({"150", "200"}), ElementsAre(Verdict::Inconclusive, Verdict::Confirmed));
}

} // namespace
} // namespace leakproof::testing
