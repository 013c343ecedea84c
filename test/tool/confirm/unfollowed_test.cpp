// A finding that comes with nothing but places: its pipeline was not followed as far as a score.
#include "test/tool/confirm/confirming.h"
#include "tool/confirm/experiments/campaign.h"
#include "tool/confirm/preparation.h"

#include <gmock/gmock.h>

namespace leakproof::testing {
namespace {

using namespace leakproof::confirm;

TEST_F(Confirm, AFitOnALinkedListNeedsNoProbedScore) {
  const std::string text = contents("linked.c");
  const auto at = [&](const char* code) {
    const auto begin = static_cast<std::uint32_t>(text.find(code));
    return Span{root + "/linked.c", 1, 1, begin, begin + 1};
  };
  const auto box = orThrow(sandbox::Sandbox::create({}));
  const Description description{.request = {.paths = {"linked.c"}, .useCache = false},
                                .options = {.useCache = false, .progress = [](llvm::StringRef) {}}};
  Analysed analysed = analyseProgram(*box, description);
  Instrumented built;
  const auto flag = [&](const char* check, const char* code) {
    analysed.project.programs[analysed.program].analysis = {
        .findings = {{.check = check, .where = at(code)}},
        .pipelines = {{.steps = {{StepKind::Train, at("weights[j] +=")},
                                 {StepKind::Score, at("right +=")}}}}};
    built = buildWithProbes(*box, analysed, description.options);
  };
  flag("fit-before-split", "centre(all");
  const auto evidenceWith = [&](const Strings& arguments) {
    Trials trials(*box, built.program, {.job = {.arguments = arguments}});
    Evidence evidence;
    runCampaign(analysed.analysis(), built.plan, trials,
                {.wants = [](std::size_t) { return true; }, .progress = [](const std::string&) {}},
                evidence);
    return evidence;
  };

  const Evidence leaky = evidenceWith({});
  EXPECT_EQ(leaky.findings.at(0).verdict, Verdict::Confirmed) << leaky.findings[0].explanation;
  EXPECT_THAT(leaky.pipelines.at(0).printedLine, ::testing::StartsWith("test accuracy"));
  EXPECT_EQ(testAgainstChance(leaky.pipelines[0].shuffles).isShown, false);
  // The mean is now that of the training rows.
  EXPECT_EQ(evidenceWith({"150"}).findings.at(0).verdict, Verdict::Inconclusive);

  flag("fit-on-test", "centre(test");
  EXPECT_EQ(evidenceWith({"150", "again"}).findings.at(0).verdict, Verdict::Confirmed);
  EXPECT_EQ(evidenceWith({"150"}).findings.at(0).verdict, Verdict::Inconclusive);
}

} // namespace
} // namespace leakproof::testing
