#include "tool/confirm/report/conclusions.h"

#include "leakproof/document.h"
#include "tool/command_line.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::confirm {
namespace {

std::string whyUnfinished(const Progress& test, const std::string& problem, const Shard& shard) {
  if (test.needs == 0 || !problem.empty()) return problem;
  return shard.count > 1 ? "this is one shard; give all of them to `leakproof merge`"
                         : "the budget ran out; raise --budget, and use --state to keep the trials";
}

PipelineConclusion conclude(const PipelineEvidence& evidence, const Shard& shard) {
  PipelineConclusion result{&evidence, testAgainstChance(evidence.shuffles)};
  if (!result.shuffled.isShown)
    result.problem = whyUnfinished(result.shuffled, evidence.problem, shard);
  if (!result.isScored()) return result;
  if (evidence.mayBeDistance && result.beatsChance()) {
    result.shuffled.isShown.reset();
    result.problem =
        "each row is compared here several times, as in a distance and not in a score; "
        "put LEAKPROOF_SCORE(truth, predicted) where the predictions are scored";
    return result;
  }
  if (result.isRegression() ? evidence.score >= evidence.majority
                            : evidence.score <= evidence.majority)
    result.notes.push_back(fmt::format("The model does not beat the {}.", result.constantName()));
  if (evidence.isMajorityOfHeldOut)
    result.notes.push_back(fmt::format("No probe could reach the training labels, so the {} is "
                                       "taken from the held-out rows.",
                                       result.constantName()));
  if (!evidence.isRepeatable && !evidence.shuffles.empty())
    result.notes.emplace_back(
        "A second run on the same data did not repeat the first, so only the tests that need no "
        "such comparison were made.");
  result.notes.insert(result.notes.end(), evidence.dataNotes.begin(), evidence.dataNotes.end());
  return result;
}

std::string describe(const EffectTest& effect, const char* metric) {
  if (effect.low == 0 && effect.high == 0)
    return fmt::format("It does not inflate the score: on each of {} splits the {} is the same "
                       "without it.",
                       effect.trials, metric);
  return fmt::format(
      "{}: over {} splits the {} is {} with it and {} without (it gains {:+.3f}, 99% "
      "interval {:+.3f} to {:+.3f}).",
      *effect.isShown ? "It inflates the score" : "It is not shown to inflate the score",
      effect.trials, metric, shown(effect.leaky), shown(effect.closed), effect.gain, effect.low,
      effect.high);
}

} // namespace

std::string shown(double score) { return report::number(score).text; }

std::string PipelineConclusion::summary() const {
  if (!isScored()) return fmt::format("Not measured: {}.", problem);
  const std::string scores =
      fmt::format("The {} is {}; the {} scores {}.", metric(), shown(evidence->score),
                  constantName(), shown(evidence->majority));
  if (!shuffled.isShown)
    return fmt::format("{} Shuffled labels were not measured: {}.", scores, problem);
  return fmt::format("{} On shuffled labels it scores {} where chance is {} ({} trials), {}.",
                     scores, shown(shuffled.score), shown(shuffled.chance), shuffled.trials,
                     beatsChance() ? "so held-out labels reach the predictions"
                                   : "so it does not beat chance");
}

std::string FindingConclusion::sentence() const {
  return evidence->explanation + (effectText.empty() ? "" : " " + effectText);
}

Conclusions::Conclusions(const Evidence& evidence) : evidence(evidence) {
  for (const PipelineEvidence& each : evidence.pipelines)
    pipelines.push_back(conclude(each, evidence.shard));
  for (const FindingEvidence& each : evidence.findings) {
    const PipelineConclusion& pipeline = pipelines[each.finding.pipeline];
    FindingConclusion& result = findings.emplace_back(FindingConclusion{
        &each, testEffect(each.pairs, pipeline.evidence->task, pipeline.evidence->overlap)});
    if (result.effect.isShown)
      result.effectText = describe(result.effect, pipeline.metric());
    else if (each.verdict == Verdict::Confirmed)
      result.effectText = fmt::format("Its effect on the score was not measured: {}.",
                                      whyUnfinished(result.effect, each.problem, evidence.shard));
  }
}

Outcome judge(const Conclusions& conclusions, FailOn failOn) {
  bool fails = std::ranges::any_of(conclusions.pipelines, &PipelineConclusion::beatsChance);
  std::string unanswered;
  for (const FindingConclusion& each : conclusions.findings) {
    const Verdict verdict = each.evidence->verdict;
    fails |= failOn == FailOn::Flagged ||
             (failOn == FailOn::Standing && verdict != Verdict::Refuted) ||
             (failOn == FailOn::Confirmed && verdict == Verdict::Confirmed) ||
             each.effect.isShown.value_or(false);
    if (verdict == Verdict::Inconclusive)
      unanswered = "whether a finding's leak happens";
    else if (failOn == FailOn::Inflated && verdict == Verdict::Confirmed && !each.effect.isShown)
      unanswered = "whether a confirmed leak inflates the score";
  }
  const bool isAnyMeasured = std::ranges::any_of(
      conclusions.pipelines, [](const auto& each) { return each.shuffled.isShown.has_value(); });
  for (const PipelineConclusion& each : conclusions.pipelines)
    if (!each.shuffled.isShown &&
        !((each.evidence->isUnused || each.evidence->mayBeDistance) && isAnyMeasured))
      unanswered = "whether a pipeline beats chance on shuffled labels: " + each.problem;
  if (std::ranges::any_of(conclusions.evidence.gaps, &Gap::mayHidePipeline))
    unanswered = "what the code does that the analysis could not follow";
  if (fails) return {tool::exitFindings};
  return {unanswered.empty() ? tool::exitClean : tool::exitFailed, unanswered};
}

} // namespace leakproof::confirm
