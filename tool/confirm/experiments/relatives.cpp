// One row that reaches both sides: tag the rows as they are loaded, and read the tags on each side.
#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace leakproof::confirm {
namespace {

class Relatives : public Experiment {
public:
  Relatives(const Subject& subject, const probes::FindingProbes& probes)
      : Experiment(subject, probes), training(subject.siteOf(subject.probes().training)),
        heldOut(subject.siteOf(subject.probes().heldOut)) {}

  Pair measure(std::size_t trial) const override;

protected:
  bool follow() {
    auto found = followTags(subject, subject.earliestRows(), training, heldOut, true);
    if (found) adopt(std::move(*found));
    return found.has_value();
  }
  void adopt(Descent found) {
    descent = std::move(found);
    related_ = relatedTo(descent.training, descent.heldOut).size();
  }
  std::size_t related() const { return related_; }
  Observation observation() const {
    if (related_ == 0 && !subject.precedesLeaks()) return testInfluenceOfLabels();
    return {related_ > 0,
            fmt::format("Every row was tagged as it was loaded. The tags reached both "
                        "sides, and {} of the {} held-out rows share one with a training "
                        "row.",
                        related_ ? std::to_string(related_) : "none", descent.heldOut.size())};
  }

  Site training, heldOut;
  Descent descent;

private:
  std::size_t related_ = 0;
};

/// Each relative gives way to an unrelated training row of its class.
Pair Relatives::measure(std::size_t trial) const {
  subject.requireRepeatable();
  if (related_ == 0)
    throw Unmeasurable("no probe could take the held-out rows out of training; give each side a "
                       "container of its own, and each fold a new model");
  const Indices relatives = relatedTo(descent.heldOut, descent.training);
  Indices unrelated = allBut(relatives, training.rows);
  std::erase_if(unrelated, [&](std::size_t row) { return descent.training[row].empty(); });
  const Numbers classes = training.classes();
  if (unrelated.empty() || classes.empty())
    throw Unmeasurable(
        "no training rows with their labels are left to put in the relatives' place");
  Random random = subject.random(Stream::Close, trial);
  const Indices sources = alikeOf(subject, relatives, unrelated, classes, random);

  // The held-out rows may be cut from the very table that is trained on, or be a view of it.
  const Site scored = subject.siteOf(subject.probes().scored);
  Orders orders = rearranged(subject, subject.earliestRows(), trial);
  const Records leaky = run(Orders(orders).record(heldOut.probe()).record(scored.probe()));
  training.move(orders, training.all, relatives, sources);
  for (const Site* side : {&heldOut, &scored})
    side->write(orders, side->all, upTo(side->rows), side->gather(leaky, side->all));
  return scoresOf(leaky, run(orders));
}

class CopiedRows : public Relatives {
public:
  using Relatives::Relatives;

  Observation test() override {
    return follow() || followInPool() ? observation() : testInfluenceOfLabels();
  }

private:
  /// The pool then stands for the training side, in which its held-out rows have no source.
  bool followInPool() {
    const Site pool = subject.siteOf(subject.probes().pool);
    auto found = followTags(subject, subject.earliestRows(), pool, pool, true);
    if (!found || isEmpty(pool.labels)) return false;
    found->heldOut.clear();
    for (const std::size_t row : sortedSet(rowsScoredIn(subject, pool)))
      found->heldOut.push_back(std::exchange(found->training[row], {}));
    training = pool;
    adopt(std::move(*found));
    return true;
  }
};

class SharedRows : public Relatives {
public:
  using Relatives::Relatives;

  /// Rows can also reach the model by way of an earlier fold.
  Observation test() override {
    const bool isFollowed = follow();
    if (isFollowed && (related() > 0 || !subject.probes().isCrossValidated)) return observation();
    Observation seen = testInfluenceOfLabels();
    if (seen.crosses && !isFollowed && !isEmpty(pool_.labels) && afterTraining_.all == pool_.all)
      try {
        inPool_ = sortedSet(rowsScoredIn(subject, pool_));
      } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): only the effect needs them
      }
    return seen;
  }

  /// Where the sides have no containers, the held-out rows leave their table during training.
  Pair measure(std::size_t trial) const override {
    const Indices others = allBut(inPool_, pool_.rows);
    if (inPool_.empty() || others.empty()) return Relatives::measure(trial);
    Orders orders = rearranged(subject, trial);
    const Records leaky = run(Orders(orders).record(afterTraining_.probe()));
    Random random = subject.random(Stream::Close, trial);
    pool_.move(orders, pool_.all, inPool_,
               alikeOf(subject, inPool_, others, pool_.classes(), random));
    afterTraining_.write(orders, pool_.all, inPool_, afterTraining_.gather(leaky, pool_.all));
    const Records closed = run(orders);
    // The model may keep the table itself, or have met the rows in an earlier fold.
    if (hasSamePredictions(roundOf(subject, leaky, heldOutRounds),
                           roundOf(subject, closed, heldOutRounds)))
      throw Unmeasurable("taking the held-out rows out of the table during training changed no "
                         "prediction; give each side a container of its own");
    return scoresOf(leaky, closed);
  }

private:
  Site pool_ = subject.siteOf(subject.probes().pool);
  Site afterTraining_ = subject.siteOf(subject.probes().poolAfterTraining);
  Indices inPool_;
};

} // namespace

std::unique_ptr<Experiment> copiedRows(const Subject& subject,
                                       const probes::FindingProbes& probes) {
  return std::make_unique<CopiedRows>(subject, probes);
}

std::unique_ptr<Experiment> sharedRows(const Subject& subject,
                                       const probes::FindingProbes& probes) {
  return std::make_unique<SharedRows>(subject, probes);
}

} // namespace leakproof::confirm
