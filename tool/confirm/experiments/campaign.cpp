#include "tool/confirm/experiments/campaign.h"

#include "tool/confirm/experiments/baselines.h"
#include "tool/confirm/experiments/experiment.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

namespace leakproof::confirm {
namespace {

/// From here on the user is waiting for the first verdicts.
constexpr sandbox::Seconds longTraining{5};

struct Case {
  std::size_t pipeline = 0;
  const probes::FindingProbes* probes = nullptr;
  std::unique_ptr<Experiment> experiment;
};

class Campaign {
public:
  Campaign(Trials& trials, const CampaignOptions& options, Evidence& evidence)
      : trials_(trials), options_(options), evidence_(evidence) {}

  void run(const Analysis& analysis, const probes::Plan& plan);

private:
  void enrol(const Analysis& analysis, const probes::PipelineProbes& probes);
  void enrol(const Finding& finding, std::size_t index);
  void resume();
  void keep() const;
  void estimate() const;
  void repeatControl(const Orders& orders);
  bool hasRun(const Case& each) const;
  void testBeforeTraining(const Case& each, FindingEvidence& evidence);
  void testDirectly(Case& each, FindingEvidence& evidence);
  /// Runs this shard's trials until `needs` asks for no more.
  template <class Outcome>
  void extend(Series<Outcome>& series, std::size_t most, std::string& problem,
              const std::function<std::size_t()>& needs,
              const std::function<Outcome(std::size_t)>& measure);
  void shuffleLabels(const Subject& subject, PipelineEvidence& evidence);
  void measureEffect(const Case& each, FindingEvidence& evidence);

  Trials& trials_;
  const CampaignOptions& options_;
  Evidence& evidence_;
  Records control_;
  std::deque<Subject> subjects_;
  std::vector<Case> cases_;
};

std::string placeOf(const Finding& finding) {
  return fmt::format("{} at {}:{}", finding.check,
                     llvm::sys::path::filename(finding.where.file).str(), finding.where.line);
}

void Campaign::enrol(const Analysis& analysis, const probes::PipelineProbes& probes) {
  const bool picksBest = std::ranges::any_of(probes.findings, [&](const auto& each) {
    return analysis.findings[each.finding].check == "test-set-selection" &&
           (!each.decision || control_.passed(each.decision));
  });
  const Subject& subject = subjects_.emplace_back(trials_, probes, control_, picksBest);
  PipelineEvidence& evidence = evidence_.pipelines.emplace_back();
  evidence.pipeline = analysis.pipelines[probes.pipeline];
  if (subject.wasScored()) {
    measureScores(subject, evidence);
    evidence_.identity += fmt::format(" {}", subject.scoring().score(evidence.control));
  } else {
    evidence.isUnused = probes.score != 0 &&
                        !control_.passed(probes.score + leakproof_probe::RunStarts) &&
                        !control_.passed(probes.score + leakproof_probe::RoundStarts);
    evidence.problem = evidence.isUnused
                           ? "the program did not reach this score; give it, with --arg, the "
                             "arguments that lead there"
                           : "no probe could read the predictions here; put "
                             "LEAKPROOF_SCORE(truth, predicted) where they are scored";
  }
}

void Campaign::enrol(const Finding& finding, std::size_t index) {
  // Of several other scores, the last is likeliest to be the one that is reported.
  Case best;
  int bestRank = -1;
  for (std::size_t i = 0; i < subjects_.size(); ++i)
    for (const probes::FindingProbes& probes : subjects_[i].probes().findings) {
      const int rank = (subjects_[i].wasScored() ? 2 : 0) + (probes.isSpare ? 0 : 1);
      if (probes.finding != index || rank < bestRank) continue;
      bestRank = rank;
      best = {i, &probes};
    }
  if (!best.probes) return;
  evidence_.findings.push_back({finding, Verdict::Inconclusive,
                                "The budget ran out before its direct test; raise --budget."});
  evidence_.findings.back().finding.pipeline = best.pipeline;
  evidence_.identity += " " + placeOf(finding);
  cases_.push_back(std::move(best));
}

void Campaign::resume() {
  if (options_.stateFile.empty() || !llvm::sys::fs::exists(options_.stateFile)) return;
  llvm::Expected<Evidence> earlier = loadEvidence(options_.stateFile);
  if (!earlier) throw std::runtime_error(llvm::toString(earlier.takeError()));
  if (earlier->identity != evidence_.identity)
    throw std::runtime_error(options_.stateFile +
                             " holds the trials of another program, or of other data, arguments or "
                             "options; remove it, or name another file");
  evidence_.absorb(*earlier);
  evidence_.memo = std::move(earlier->memo);
  options_.progress("taking up the trials in " + options_.stateFile);
}

void Campaign::keep() const {
  evidence_.trials = trials_.count();
  if (options_.stateFile.empty()) return;
  if (llvm::Error error = save(evidence_, options_.stateFile))
    throw std::runtime_error("cannot keep the trials: " + llvm::toString(std::move(error)));
}

void Campaign::estimate() const {
  const std::size_t effects = options_.measuresEffects ? cases_.size() : 0;
  const std::size_t fewest = 8 * subjects_.size() + 2 * cases_.size() + 8 * effects;
  const std::size_t most =
      (mostShuffles + 2) * subjects_.size() + 20 * cases_.size() + 3 * mostPairs * effects;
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

void Campaign::repeatControl(const Orders& orders) {
  std::optional<Records> repeated = Records();
  std::string failure;
  Subject& first = subjects_.front();
  // A second core has time for the trial that will show whether the labels can be shuffled.
  const bool looksAhead = trials_.jobs() > 1 && first.wasScored() && first.assumeLabels();
  trials_.forEach(looksAhead ? 2 : 1, [&](std::size_t i) {
    try {
      if (i == 0)
        repeated = trials_.repeat(orders);
      else
        trials_.run(first.shuffleLabels(0));
    } catch (const Unmeasurable& reason) {
      if (i == 0) failure = reason.what();
    }
  });
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    if (!subjects_[i].wasScored()) continue;
    subjects_[i].compareWith(repeated ? *repeated : control_, failure);
    evidence_.pipelines[i].isRepeatable = subjects_[i].isRepeatable();
    if (!subjects_[i].assumeLabels()) subjects_[i].findLabels();
    measureScores(subjects_[i], evidence_.pipelines[i]);
  }
}

bool Campaign::hasRun(const Case& each) const {
  const std::vector<int>& entrances = each.probes->entrances;
  return entrances.empty() ||
         std::ranges::any_of(entrances, [&](int probe) { return control_.passed(probe); });
}

/// Most leaks show in what reaches training. That can be seen without the wait for a model, and
/// even if no two models come out alike.
void Campaign::testBeforeTraining(const Case& each, FindingEvidence& evidence) {
  if (!subjects_[each.pipeline].wasScored() || !hasRun(each)) return;
  trials_.putOffTraining(&control_);
  try {
    const std::unique_ptr<Subject> subject = subjects_[each.pipeline].beforeTraining();
    const auto experiment = experimentFor(evidence.finding.check, *subject, *each.probes);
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

void Campaign::testDirectly(Case& each, FindingEvidence& evidence) {
  const Subject& subject = subjects_[each.pipeline];
  options_.progress("testing " + placeOf(evidence.finding));
  try {
    if (!subject.wasScored()) throw Unmeasurable(evidence_.pipelines[each.pipeline].problem);
    Observation seen{false, "The program reached its score and the flagged code never ran."};
    if (hasRun(each)) {
      each.experiment = experimentFor(evidence.finding.check, subject, *each.probes);
      if (!each.experiment) throw Unmeasurable("this check has no direct test");
      seen = each.experiment->test();
      if (!seen.crosses && each.probes->isSpare)
        throw Unmeasurable(
            "the score that it was found to reach was not measured, and it does not reach another");
    }
    evidence.verdict = seen.crosses ? Verdict::Confirmed : Verdict::Refuted;
    evidence.explanation =
        seen.text + (seen.crosses ? "" : " This holds for these arguments only.");
  } catch (const Unmeasurable& reason) {
    evidence.verdict = Verdict::Inconclusive;
    evidence.explanation = fmt::format("It could not be tested: {}.", reason.what());
    if (!subject.isRepeatable()) testBeforeTraining(each, evidence);
  }
}

template <class Outcome>
void Campaign::extend(Series<Outcome>& series, std::size_t most, std::string& problem,
                      const std::function<std::size_t()>& needs,
                      const std::function<Outcome(std::size_t)>& measure) {
  const Shard& shard = options_.shard;
  std::mutex lock;
  while (true) {
    // A shard cannot know where the others' trials will stop the test.
    Indices missing = upTo(shard.count > 1 ? most : needs());
    std::erase_if(missing, [&](std::size_t trial) {
      return series.contains(trial) || trial % shard.count != shard.index;
    });
    if (missing.empty()) return;
    std::map<std::size_t, std::string> failures;
    trials_.forEach(missing.size(), [&](std::size_t i) {
      std::optional<Outcome> outcome;
      std::string failure;
      try {
        outcome = measure(missing[i]);
      } catch (const Unmeasurable& reason) {
        failure = reason.what();
      }
      const std::scoped_lock guard(lock);
      series[missing[i]] = outcome;
      if (!outcome) failures[missing[i]] = failure;
      if (!failures.empty()) problem = failures.begin()->second;
      keep();
    });
  }
}

void Campaign::shuffleLabels(const Subject& subject, PipelineEvidence& evidence) {
  options_.progress("shuffling the labels");
  extend<Excess>(
      evidence.shuffles, mostShuffles, evidence.problem,
      [&] { return testAgainstChance(evidence.shuffles).needs; },
      [&](std::size_t trial) {
        const Excess excess = subject.scoring().excess(
            subject.reported(trials_.run(subject.shuffleLabels(trial))), subject.outputs());
        if (!std::isfinite(excess.score + excess.z))
          throw Unmeasurable("on shuffled labels some predictions are not numbers");
        return excess;
      });
}

void Campaign::measureEffect(const Case& each, FindingEvidence& evidence) {
  options_.progress("closing " + placeOf(evidence.finding));
  const PipelineEvidence& pipeline = evidence_.pipelines[each.pipeline];
  extend<Pair>(
      evidence.pairs, mostPairs, evidence.problem,
      [&] { return testEffect(evidence.pairs, pipeline.task, pipeline.overlap).needs; },
      [&](std::size_t trial) {
        subjects_[each.pipeline].requireRepeatable();
        return each.experiment->measure(trial);
      });
}

void Campaign::run(const Analysis& analysis, const probes::Plan& plan) {
  Orders everything;
  for (const probes::PipelineProbes& probes : plan.pipelines) recordAll(probes, everything);
  options_.progress("running the program unchanged");
  control_ = trials_.control(everything);
  evidence_.identity = options_.identity;
  evidence_.shard = options_.shard;
  for (const probes::PipelineProbes& probes : plan.pipelines) enrol(analysis, probes);
  for (std::size_t i = 0; i < analysis.findings.size(); ++i)
    if (options_.wants(i)) enrol(analysis.findings[i], i);
  resume();
  for (FindingEvidence& each : evidence_.findings)
    if (each.pairs.empty()) each.problem = options_.measuresEffects ? "" : "--no-effect was given";
  estimate();
  keep();

  try {
    trials_.remember(evidence_.memo, [this] { keep(); });
    if (trials_.hasBudget() || trials_.controlTime() > longTraining)
      for (std::size_t i = 0; i < cases_.size(); ++i)
        testBeforeTraining(cases_[i], evidence_.findings[i]);
    repeatControl(everything);
    for (std::size_t i = 0; i < cases_.size(); ++i) testDirectly(cases_[i], evidence_.findings[i]);
    for (Subject& subject : subjects_)
      if (subject.wasScored()) subject.findLabels();
    trials_.remember(evidence_.memo, nullptr);
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      if (!subjects_[i].wasScored()) continue;
      const bool isExplained = std::ranges::any_of(evidence_.findings, [&](const auto& each) {
        return each.finding.pipeline == i && each.verdict == Verdict::Confirmed;
      });
      if (!isExplained) evidence_.pipelines[i].dataNotes = inspectData(subjects_[i]);
      evidence_.pipelines[i].mayBeDistance = !isExplained && mayBeDistance(subjects_[i]);
      shuffleLabels(subjects_[i], evidence_.pipelines[i]);
    }
    for (std::size_t i = 0; i < cases_.size(); ++i)
      if (options_.measuresEffects && evidence_.findings[i].verdict == Verdict::Confirmed)
        measureEffect(cases_[i], evidence_.findings[i]);
  } catch (const OutOfTime&) {
    options_.progress("the budget has run out");
  }
  evidence_.isFinished = true;
  keep();
}

} // namespace

void runCampaign(const Analysis& analysis, const probes::Plan& plan, Trials& trials,
                 const CampaignOptions& options, Evidence& evidence) {
  Campaign(trials, options, evidence).run(analysis, plan);
}

} // namespace leakproof::confirm
