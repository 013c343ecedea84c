#include "tool/confirm/experiments/campaign.h"

#include "tool/confirm/experiments/baselines.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/influence.h"
#include "tool/confirm/experiments/shuffles.h"
#include "tool/confirm/printed/groups.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace leakproof::confirm {
namespace {

/// From here on the user is waiting for the first verdicts.
constexpr sandbox::Seconds longTraining{5};

/// A pipeline on which a finding can be tested.
struct Stage {
  std::size_t pipeline = 0;
  const probes::FindingProbes* probes = nullptr;
};

struct Case {
  /// Those whose score the program claims come first. The first is the one in use.
  std::vector<Stage> stages;
  std::unique_ptr<Experiment> experiment;
};

class Campaign {
public:
  Campaign(const Analysis& analysis, const probes::Plan& plan, Trials& trials,
           const CampaignOptions& options, Evidence& evidence);

  void run();

private:
  void enrol(const Finding& finding, std::size_t index);
  void estimate() const;
  void repeatControl();
  void testBeforeTraining(const Stage& stage, FindingEvidence& evidence);
  /// Throws Unmeasurable.
  Observation testOn(const Stage& stage, const Finding& finding, Case& each);
  void testDirectly(Case& each, FindingEvidence& evidence);
  void testWithoutScore(Case& each, FindingEvidence& evidence, const std::optional<Scorer>& scorer);
  void measureBaselines(std::size_t pipeline);
  void testForGroups();
  void measureEffect(const Case& each, FindingEvidence& evidence);

  Trials& trials_;
  const CampaignOptions& options_;
  Evidence& evidence_;
  Orders everything_;
  Records control_;
  Inputs inputs_{trials_, options_.data};
  Scoreboard scores_;
  std::deque<Subject>& subjects_ = scores_.subjects();
  Ledger ledger_{trials_, evidence_, options_.stateFile};
  std::vector<Case> cases_;
};

std::string placeOf(const Finding& finding) {
  return fmt::format("{} at {}:{}", finding.check,
                     llvm::sys::path::filename(finding.where.file).str(), finding.where.line);
}

Orders recordingAll(const probes::Plan& plan) {
  Orders orders;
  for (const probes::PipelineProbes& probes : plan.pipelines) recordAll(probes, orders);
  return orders;
}

bool hasRun(const probes::FindingProbes& probes, const Records& control) {
  return probes.entrances.empty() ||
         std::ranges::any_of(probes.entrances, [&](int probe) { return control.passed(probe); });
}

/// A leak in code that these arguments never reach cannot be taken for another.
probes::Plan asRun(probes::Plan plan, const Analysis& analysis, const Records& control) {
  std::set<std::size_t> crossings;
  for (const probes::PipelineProbes& pipeline : plan.pipelines)
    for (const probes::FindingProbes& each : pipeline.findings)
      if (hasRun(each, control) && analysis.findings[each.finding].check != "test-set-selection")
        crossings.insert(each.finding);
  for (probes::PipelineProbes& pipeline : plan.pipelines)
    for (probes::FindingProbes& each : pipeline.findings)
      each.isAlone |= crossings == std::set{each.finding};
  return plan;
}

Campaign::Campaign(const Analysis& analysis, const probes::Plan& plan, Trials& trials,
                   const CampaignOptions& options, Evidence& evidence)
    : trials_(trials), options_(options), evidence_(evidence), everything_(recordingAll(plan)),
      control_(trials.control(everything_)),
      scores_(analysis, asRun(plan, analysis, control_), trials, control_, options.score,
              options.isPrintedScoreAsked, inputs_, evidence) {
  for (std::size_t i = 0; i < analysis.findings.size(); ++i)
    if (options.wants(i)) enrol(analysis.findings[i], i);
}

void Campaign::enrol(const Finding& finding, std::size_t index) {
  Case each;
  for (std::size_t i = 0; i < subjects_.size(); ++i)
    for (const probes::FindingProbes& probes : subjects_[i].probes().findings)
      if (probes.finding == index) each.stages.push_back({i, &probes});
  if (each.stages.empty()) return;
  // Of several other scores, the last is likeliest to be the one that is reported.
  std::ranges::sort(each.stages, std::greater(), [&](const Stage& stage) {
    return std::tuple(scores_.isClaimed(stage.pipeline), scores_.counts(stage.pipeline),
                      subjects_[stage.pipeline].wasScored(), !stage.probes->isSpare,
                      stage.pipeline);
  });
  std::erase_if(each.stages, [first = each.stages[0].probes](const Stage& stage) {
    return stage.probes != first && stage.probes->isSpare;
  });
  evidence_.findings.push_back({finding, Verdict::Inconclusive,
                                "The budget ran out before its direct test; raise --budget."});
  evidence_.findings.back().finding.pipeline = each.stages[0].pipeline;
  evidence_.identity += " " + placeOf(finding);
  cases_.push_back(std::move(each));
}

void Campaign::estimate() const {
  const std::size_t effects = options_.measuresEffects ? cases_.size() : 0;
  const std::size_t scores =
      std::ranges::count(evidence_.pipelines, false, &PipelineEvidence::isAside);
  const std::size_t fewest = 8 * scores + 2 * cases_.size() + 8 * effects;
  const std::size_t most =
      (mostShuffles + 2) * scores + 20 * cases_.size() + 3 * mostPairs * effects;
  const double each = trials_.controlTime().count() / trials_.jobs();
  const auto timeFor = [&](std::size_t trials) {
    const double seconds = each * static_cast<double>(trials);
    return seconds < 100    ? fmt::format("{:.0f} s", std::ceil(seconds))
           : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.1f} h", seconds / 3600);
  };
  options_.progress(fmt::format("one run takes {:.3f} s; expect {} to {} trials, {} at once, in {}",
                                trials_.controlTime().count(), fewest, most, trials_.jobs(),
                                timeFor(fewest) == timeFor(most)
                                    ? "about " + timeFor(most)
                                    : timeFor(fewest) + " to " + timeFor(most)));
}

void Campaign::repeatControl() {
  if (std::ranges::none_of(subjects_, &Subject::wasScored)) return;
  std::optional<Records> repeated = Records();
  std::string failure;
  Subject& first = subjects_.front();
  // A second core has time for the trial that will show whether the labels can be shuffled.
  const bool looksAhead = trials_.jobs() > 1 && first.wasScored() && first.assumeLabels();
  trials_.forEach(looksAhead ? 2 : 1, [&](std::size_t i) {
    try {
      if (i == 0)
        repeated = trials_.repeat(everything_);
      else
        trials_.run(first.shuffleLabels(0));
    } catch (const Unmeasurable& reason) {
      if (i == 0) failure = reason.what();
    }
  });
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    if (!subjects_[i].wasScored()) continue;
    subjects_[i].compareWith(repeated ? *repeated : control_, failure);
    if (!subjects_[i].assumeLabels()) subjects_[i].findLabels();
    if (!scores_.counts(i)) continue;
    evidence_.pipelines[i].isRepeatable = subjects_[i].isRepeatable();
    measureScores(subjects_[i], evidence_.pipelines[i]);
  }
}

/// Most leaks show in what reaches training. That can be seen without the wait for a model, and
/// even if no two models come out alike.
void Campaign::testBeforeTraining(const Stage& stage, FindingEvidence& evidence) {
  if (scores_.standingOf(stage.pipeline) < Standing::Contradicted ||
      !hasRun(*stage.probes, control_) || evidence.finding.check == "test-set-selection")
    return;
  trials_.putOffTraining(&control_);
  try {
    const std::unique_ptr<Subject> subject = subjects_[stage.pipeline].beforeTraining();
    const auto experiment = experimentFor(evidence.finding.check, *subject, *stage.probes);
    if (const Observation seen = experiment ? experiment->test() : Observation(); seen.crosses) {
      evidence.verdict = Verdict::Confirmed;
      evidence.explanation = seen.text;
      options_.progress(placeOf(evidence.finding) + " is confirmed before training");
    }
  } catch (const NeedsTraining&) { // NOLINT(bugprone-empty-catch): the whole test is still to come
  } catch (const Unmeasurable&) {  // NOLINT(bugprone-empty-catch): and it gives the reason
  }
  trials_.putOffTraining(nullptr);
}

Observation Campaign::testOn(const Stage& stage, const Finding& finding, Case& each) {
  const Subject& subject = subjects_[stage.pipeline];
  if (!subject.wasScored() && !hasRun(*stage.probes, control_))
    throw Unmeasurable("the flagged code never ran; give the program, with --arg or --stdin, what "
                       "leads there");
  if (!subject.wasScored() && !evidence_.pipelines[stage.pipeline].printedLine.empty())
    throw Unmeasurable("no probe could read the predictions; put LEAKPROOF_SCORE(truth, predicted) "
                       "where they are scored");
  if (scores_.standingOf(stage.pipeline) < Standing::Contradicted)
    throw Unmeasurable(evidence_.pipelines[stage.pipeline].problem);
  Observation seen{false,
                   "The program trained and reached its score, and the flagged code never ran."};
  if (hasRun(*stage.probes, control_)) {
    each.experiment = experimentFor(finding.check, subject, *stage.probes);
    if (!each.experiment) throw Unmeasurable("this check has no direct test");
    seen = each.experiment->test();
  }
  // Labels are meant to pick the winner, unless their rows also give the score that is reported.
  if (seen.crosses && finding.check == "test-set-selection" &&
      !scores_.hasClaimedRows(stage.pipeline))
    throw Unmeasurable("the rows that pick the winner were not seen to give the final score");
  if (seen.crosses) return seen;
  if (stage.probes->isSpare)
    throw Unmeasurable(
        "the score that it was found to reach was not measured, and it does not reach another");
  if (!scores_.counts(stage.pipeline))
    throw Unmeasurable(
        "nothing crossed, but the probed rows do not give the score that the "
        "program prints; put LEAKPROOF_SCORE(truth, predicted) where it is computed");
  requireLearning(subject);
  return seen;
}

void Campaign::testDirectly(Case& each, FindingEvidence& evidence) {
  options_.progress("testing " + placeOf(evidence.finding));
  const FindingEvidence early = evidence;
  for (;; each.stages.erase(each.stages.begin())) {
    const Stage& stage = each.stages[0];
    evidence.finding.pipeline = stage.pipeline;
    try {
      const Observation seen = testOn(stage, evidence.finding, each);
      evidence.verdict = seen.crosses ? Verdict::Confirmed : Verdict::Refuted;
      evidence.explanation =
          seen.text + (seen.crosses ? "" : " This holds for these arguments only.");
      return;
    } catch (const Unmeasurable& reason) {
      each.experiment = nullptr;
      evidence.verdict = Verdict::Inconclusive;
      evidence.explanation = fmt::format("It could not be tested: {}.", reason.what());
    }
    if (each.stages.size() == 1 || !subjects_[each.stages[1].pipeline].wasScored()) break;
  }
  if (early.verdict == Verdict::Confirmed) {
    evidence.verdict = early.verdict;
    evidence.explanation = early.explanation;
  } else if (!subjects_[each.stages[0].pipeline].isRepeatable()) {
    testBeforeTraining(each.stages[0], evidence);
  }
  if (evidence.verdict == Verdict::Inconclusive)
    testWithoutScore(each, evidence,
                     scores_.final() ? std::optional(finalScorer(scores_, evidence_))
                                     : std::nullopt);
}

void Campaign::testWithoutScore(Case& each, FindingEvidence& evidence,
                                const std::optional<Scorer>& scorer) {
  const Stage& stage = each.stages.back();
  const Subject& subject = subjects_[stage.pipeline];
  if (stage.probes->watches.empty() || !hasRun(*stage.probes, control_) ||
      scores_.standingOf(stage.pipeline) == Standing::Training)
    return;
  try {
    evidence.explanation = testInfluenceOfEachRow(subject, *stage.probes, inputs_, scorer,
                                                  evidence.finding.check == "fit-on-test");
    evidence.verdict = Verdict::Confirmed;
  } catch (const Unmeasurable& reason) {
    if (subject.probes().score == 0)
      evidence.explanation = fmt::format("It could not be tested: {}.", reason.what());
  }
}

void Campaign::measureBaselines(std::size_t pipeline) {
  PipelineEvidence& evidence = evidence_.pipelines[pipeline];
  const bool isExplained = std::ranges::any_of(evidence_.findings, [&](const auto& each) {
    return each.finding.pipeline == pipeline && each.verdict == Verdict::Confirmed;
  });
  if (!evidence.control.empty()) {
    subjects_[pipeline].findLabels();
    if (!isExplained) llvm::append_range(evidence.dataNotes, inspectData(subjects_[pipeline]));
    evidence.mayBeDistance = !isExplained && scores_.standingOf(pipeline) < Standing::Printed &&
                             mayBeDistance(subjects_[pipeline]);
  }
  if (evidence.isFinal || !evidence.control.empty()) options_.progress("shuffling the labels");
  shuffleLabels(pipeline, scores_, inputs_, trials_, ledger_, evidence_);
}

void Campaign::testForGroups() {
  const std::optional<std::size_t> final = scores_.final();
  if (options_.data.group.empty()) {
    if (std::string hint =
            final && !inputs_.files().empty() ? hintAtGroups(inputs_.files()[0]) : "";
        !hint.empty())
      evidence_.pipelines[*final].dataNotes.push_back(std::move(hint));
    return;
  }
  options_.progress("testing the groups");
  try {
    if (!final) throw Unmeasurable("no held-out score was found; point to it with --score");
    const Scorer scorer = finalScorer(scores_, evidence_);
    const DataSet& data = inputs_.data(scorer);
    GroupTest test =
        testGroups(trials_, data, columnsNamed(data.files(), options_.data.group), scorer);
    if (test.finding)
      evidence_.findings.emplace_back(std::move(*test.finding)).finding.pipeline = *final;
    else
      evidence_.pipelines[*final].dataNotes.push_back(std::move(test.note));
    evidence_.groupProblem.clear();
  } catch (const Unmeasurable& reason) {
    evidence_.groupProblem = reason.what();
  }
}

void Campaign::measureEffect(const Case& each, FindingEvidence& evidence) {
  const std::size_t index = evidence.finding.pipeline;
  const Subject& subject = subjects_[index];
  if (!subject.wasScored() || (subject.isRepeatable() && !each.experiment)) {
    evidence.problem = "no probe could take the held-out rows away from it";
    return;
  }
  // What a leak does to a validation loss says little of what it does to the test score.
  if (!scores_.isClaimed(index)) {
    evidence.problem =
        "it could be closed only for another score than the one that the program reports";
    return;
  }
  options_.progress("closing " + placeOf(evidence.finding));
  const PipelineEvidence& pipeline = evidence_.pipelines[index];
  ledger_.extend<Pair>(
      evidence.pairs, mostPairs, evidence.problem,
      [&] { return testEffect(evidence.pairs, pipeline.task, pipeline.overlap).needs; },
      [&](std::size_t trial) {
        subject.requireRepeatable();
        return each.experiment->measure(trial);
      });
}

void Campaign::run() {
  std::vector<std::string> data = trials_.inputs();
  for (const DataFile& file : options_.data.files) data.push_back(file.path());
  if (ledger_.resume(data)) options_.progress("taking up the trials in " + options_.stateFile);
  for (FindingEvidence& each : evidence_.findings)
    if (each.pairs.empty()) each.problem = options_.measuresEffects ? "" : "--no-effect was given";
  if (!options_.data.group.empty()) evidence_.groupProblem = "the budget ran out; raise --budget";
  estimate();
  ledger_.keep();

  try {
    trials_.remember(evidence_.memo, [this] { ledger_.keep(); });
    if (trials_.hasBudget() || trials_.controlTime() > longTraining)
      for (std::size_t i = 0; i < cases_.size(); ++i)
        testBeforeTraining(cases_[i].stages[0], evidence_.findings[i]);
    // Its many trials end where training starts, so they can cost less than one whole run.
    for (std::size_t i = 0; i < cases_.size() && trials_.controlTime() > longTraining; ++i)
      if (evidence_.findings[i].verdict != Verdict::Confirmed)
        testWithoutScore(cases_[i], evidence_.findings[i], std::nullopt);
    repeatControl();
    for (std::size_t i = 0; i < cases_.size(); ++i) testDirectly(cases_[i], evidence_.findings[i]);
    for (std::size_t i = 0; i < evidence_.pipelines.size(); ++i) measureBaselines(i);
    testForGroups();
    trials_.remember(evidence_.memo, nullptr);
    for (std::size_t i = 0; i < cases_.size(); ++i)
      if (options_.measuresEffects && evidence_.findings[i].verdict == Verdict::Confirmed)
        measureEffect(cases_[i], evidence_.findings[i]);
  } catch (const OutOfTime&) {
    options_.progress("the budget has run out");
  }
  evidence_.isFinished = true;
  ledger_.keep();
}

} // namespace

void runCampaign(const Analysis& analysis, const probes::Plan& plan, Trials& trials,
                 const CampaignOptions& options, Evidence& evidence) {
  evidence.identity = options.identity;
  evidence.shard = options.shard;
  options.progress("running the program unchanged");
  Campaign(analysis, plan, trials, options, evidence).run();
}

} // namespace leakproof::confirm
