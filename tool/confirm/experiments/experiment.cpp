#include "tool/confirm/experiments/experiment.h"

#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <cmath>

namespace leakproof::confirm {

Pair Experiment::scoresOf(const Records& leaky, const Records& closed) const {
  const Run first = subject.heldOutPart(subject.reported(leaky));
  const Run second = subject.heldOutPart(subject.reported(closed));
  // A target may itself be scaled by the fit.
  const bool isSameSplit = subject.scoring().task() == Task::Regression
                               ? pooled(first).truth.size() == pooled(second).truth.size()
                               : hasSameTruths(first, second);
  if (!isSameSplit) throw Unmeasurable("closing the leak changes which rows are held out");
  const Pair pair{subject.scoring().score(first), subject.scoring().score(second)};
  if (!std::isfinite(pair.leaky + pair.closed))
    throw Unmeasurable("on changed data some predictions are not numbers");
  return pair;
}

Observation Experiment::testInfluenceOfLabels() const {
  subject.requireRepeatable();
  const Site& origin = subject.origin();
  // A model that is kept from fold to fold has seen the rows of the last fold.
  const Run control = subject.rawRuns(subject.control())[0];
  const std::size_t round = control.size() - 1;
  const Indices heldOut = rowsScoredIn(subject, origin, round, 1);
  const auto changesPredictions = [&](const Indices& rows) {
    Random random = subject.random(Stream::Change, 0);
    Orders orders;
    origin.move(orders, origin.labels, rows,
                othersOf(rows, upTo(origin.rows), origin.classes(), random));
    const std::vector<Run> runs = subject.rawRuns(run(orders));
    if (runs.empty() || runs[0].size() != control.size())
      throw Unmeasurable("on changed labels the program did not reach its score");
    return !hasSamePredictions(runs[0][round], control[round]);
  };
  if (changesPredictions(heldOut))
    return {true, fmt::format("Changing only the labels of the {} held-out rows changed what is "
                              "predicted for them.",
                              heldOut.size())};
  if (!changesPredictions(allBut(heldOut, origin.rows)))
    throw Unmeasurable("no change of labels showed in the predictions, not even one of training "
                       "labels");
  return {false, "Changing the held-out labels left every prediction as it was, while changing the "
                 "training labels did not."};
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
