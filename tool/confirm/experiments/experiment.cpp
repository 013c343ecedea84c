#include "tool/confirm/experiments/experiment.h"

#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {

Round Experiment::runRound(const Orders& orders, std::size_t round) const {
  return roundOf(subject, run(subject.untilRound(orders, round)), round);
}

Pair Experiment::scoresOf(const Records& leaky, const Records& closed) const {
  const Run first = subject.heldOutPart(subject.reported(leaky));
  const Run second = subject.heldOutPart(subject.reported(closed));
  // A target may itself be scaled by the fit.
  const bool isSameSplit = subject.scoring().task() == Task::Regression
                               ? pooled(first).truth.size() == pooled(second).truth.size()
                               : hasSameTruths(first, second);
  if (!isSameSplit) throw Unmeasurable("closing the leak changes which rows are held out");
  // Rows that were dealt out within their classes give the same truths on any split.
  const Run control = subject.heldOutPart(subject.reported(subject.control()));
  if (subject.scoring().task() == Task::Regression
          ? hasSameTruths(first, control)
          : subject.probes().isSeries && pooled(first).truth == pooled(control).truth)
    throw Unmeasurable("the same rows are held out in whatever order they are loaded, so there is "
                       "only one split to measure it on");
  return {scoreOf(leaky), scoreOf(closed)};
}

double Experiment::scoreOf(const Run& rounds) const {
  const double score = subject.scoring().score(rounds);
  if (!std::isfinite(score)) throw Unmeasurable("on changed data some predictions are not numbers");
  return score;
}

Observation Experiment::testInfluenceOfLabels() const {
  constexpr std::size_t attempts = 3;
  subject.requireRepeatable();
  const Site& origin = subject.origin();
  // A model that is kept from fold to fold has seen the rows of the last fold.
  const std::size_t round = subject.rawRuns(subject.control())[0].size() - 1;
  const Round control = roundOf(subject, subject.control(), round);
  const Indices scored = rowsScoredIn(subject, origin, round);
  const Indices heldOut = sortedSet(scored);
  const auto changesPredictions = [&](const Indices& rows, std::size_t attempt) {
    Random random = subject.random(Stream::Change, attempt);
    Indices sources = othersOf(rows, upTo(origin.rows), origin.classes(), random);
    // Wrong labels may cancel out, which one label for all cannot.
    if (attempt > 0) std::ranges::fill(sources, std::size_t{sources[attempt % sources.size()]});
    Orders orders;
    origin.move(orders, origin.labels, rows, sources);
    const Round changed = runRound(orders, round);
    if (changed.truth.size() != control.truth.size())
      throw Unmeasurable("on changed labels the program did not score the same rows");
    return !hasSamePredictions(changed, control);
  };
  const Observation crossing{
      true, fmt::format("Changing only the labels of the {} held-out rows changed what is "
                        "predicted for them.",
                        heldOut.size())};
  for (std::size_t attempt = 0; attempt < attempts; ++attempt)
    if (changesPredictions(heldOut, attempt)) return crossing;
  if (const auto seen = testFarLabels(scored, round)) return *seen;
  if (const auto seen = testInfluenceOfRows(subject.earliestRows(), round)) return *seen;
  if (distinct(control.predicted).size() < 2)
    throw Unmeasurable(
        "the model gives the same answer for every held-out row, so nothing shows in its "
        "predictions; run it with settings under which it learns");
  if (!subject.precedesLeaks())
    throw Unmeasurable("the flagged code has run by the time that a probe can change the labels; "
                       "load all rows first, and derive or copy them in a statement of its own");
  Indices training = allBut(heldOut, origin.rows);
  subject.random(Stream::Change, 0).shuffle(training);
  training.resize(std::min(training.size(), heldOut.size()));
  if (training.empty() || !changesPredictions(training, 0))
    throw Unmeasurable("no change of labels showed in the predictions, not even one of as many "
                       "training labels");
  return {false, "Changing the held-out labels left every prediction as it was, while changing as "
                 "many training labels did not."};
}

/// A class that is predicted by a wide margin ignores a small change in one feature. A label out of
/// range may also change the number of classes, so the other rows must keep their predictions.
std::optional<Observation> Experiment::testFarLabels(const Indices& scored,
                                                     std::size_t round) const {
  constexpr double far = 10000;
  const Site& origin = subject.origin();
  const Round control = roundOf(subject, subject.control(), round);
  const Indices half = sortedSet({scored.begin(), scored.begin() + std::ssize(scored) / 2});
  for (const double label : {far, -far}) try {
      Table labels = origin.gather(subject.control(), origin.labels);
      std::ranges::fill(labels.cells, label);
      Orders orders;
      origin.write(orders, origin.labels, half, labels);
      const Round changed = runRound(orders, round);
      if (changed.truth.size() != scored.size()) continue;
      Indices moved = upTo(scored.size());
      std::erase_if(moved, [&](std::size_t i) { return isSamePrediction(changed, control, i); });
      if (!moved.empty() && std::ranges::all_of(moved, [&](std::size_t i) {
            return std::ranges::binary_search(half, scored[i]);
          }))
        return Observation{
            true,
            fmt::format("Giving {} of the held-out rows a label far out of range changed what "
                        "is predicted for {} of them, and for no other row.",
                        half.size(), moved.size())};
    } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): labels may serve as positions
    }
  return std::nullopt;
}

std::optional<Observation> Experiment::testInfluenceOfRows(const Site& site,
                                                           std::size_t round) const {
  if (!probes.isAlone || isEmpty(site.labels)) return std::nullopt;
  const Indices scored = rowsScoredIn(subject, site, round);
  const Indices all = sortedSet(scored);
  // In a series the earlier rows rightly reach the later ones.
  const Indices half(all.begin() + std::ssize(all) / 2, all.end());
  const Round control = roundOf(subject, subject.control(), round);
  for (const Push push : {Push::Up, Push::Down, Push::Far}) {
    const std::optional<Orders> orders = pushed(subject, site, half, push, false);
    if (!orders) continue;
    const Round changed = runRound(*orders, round);
    if (changed.truth.size() != control.truth.size()) continue;
    Numbers truths, oldTruths;
    std::size_t count = 0;
    for (std::size_t i = 0; i < scored.size(); ++i) {
      if (std::ranges::binary_search(half, scored[i])) continue;
      truths.push_back(changed.truth[i]);
      oldTruths.push_back(control.truth[i]);
      count += !isSamePrediction(changed, control, i);
    }
    if (count > 0 && risesAlike(truths, oldTruths))
      return Observation{true, fmt::format("Changing only {} of the held-out rows changed what is "
                                           "predicted for {} of the other {}.",
                                           half.size(), count, all.size() - half.size())};
  }
  return std::nullopt;
}

std::unique_ptr<Experiment> experimentFor(std::string_view check, const Subject& subject,
                                          const probes::FindingProbes& probes) {
  static const std::map<std::string_view, MakeExperiment*> all{
      {"fit-before-split", fitOnAllRows},      {"fit-before-cv", fitOnAllRows},
      {"fit-on-test", fitOnHeldOutRows},       {"resample-before-split", copiedRows},
      {"train-test-overlap", sharedRows},      {"shuffled-time-series", shuffledWindows},
      {"target-in-features", labelInFeatures}, {"test-set-selection", selection}};
  const auto found = all.find(check);
  return found == all.end() ? nullptr : found->second(subject, probes);
}

} // namespace leakproof::confirm
