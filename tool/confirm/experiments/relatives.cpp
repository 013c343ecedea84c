// One row that reaches both sides: tag the rows as they are loaded, and read the tags on each side.
#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace leakproof::confirm {
namespace {

class Relatives : public Experiment {
public:
  Relatives(const Subject& subject, const probes::FindingProbes& probes)
      : Experiment(subject, probes), training(subject.siteOf(subject.probes().training)),
        heldOut(subject.siteOf(subject.probes().heldOut)) {}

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
    if (related_ == 0 &&
        !(subject.precedesLeaks() && accountsFor(descent, subject.earliestRows().rows)))
      return testInfluenceOfLabels();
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

class CopiedRows : public Relatives {
public:
  using Relatives::Relatives;

  Observation test() override {
    if (follow())
      places_ = upTo(heldOut.rows);
    else if (!followInPool())
      return testInfluenceOfLabels();
    return observation();
  }

  Pair measure(std::size_t trial) const override;

private:
  bool followInPool();
  /// By class: positions in `descent.heldOut`.
  std::map<double, Indices> originalsToHoldOut(const Numbers& classes, Random& random) const;

  /// Where the held-out rows lie in `heldOut`.
  Indices places_;
};

/// The pool then stands for both sides. Among the training rows its held-out ones have no source.
bool CopiedRows::followInPool() {
  const Site pool = subject.siteOf(subject.probes().pool);
  const auto found = followTags(subject, subject.earliestRows(), pool, pool, true);
  if (!found || isEmpty(pool.labels)) return false;
  places_ = sortedSet(rowsScoredIn(subject, pool));
  Descent parted{found->training};
  for (const std::size_t row : places_) {
    parted.heldOut.push_back(std::exchange(parted.training[row], {}));
    parted.isExact.push_back(found->isExact[row]);
  }
  heldOut = pool;
  adopt(std::move(parted));
  return true;
}

/// With enough copies every row of a rare class is held out. A split of the rows as they were
/// loaded takes only its share of them.
std::map<double, Indices> CopiedRows::originalsToHoldOut(const Numbers& classes,
                                                         Random& random) const {
  const double share = subject.overlap() / (1 + subject.overlap());
  std::map<double, Indices> chosen;
  std::map<double, double> sizes;
  for (const double each : classes) ++sizes[each];
  std::set<std::size_t> sources;
  Indices order = upTo(places_.size());
  random.shuffle(order);
  for (const std::size_t i : order) {
    const std::size_t source = *descent.heldOut[i].begin();
    Indices& own = chosen[classes[source]];
    const double size = sizes[classes[source]];
    if (descent.isExact[i] && static_cast<double>(own.size()) < share * size &&
        sources.insert(source).second)
      own.push_back(i);
  }
  return chosen;
}

/// Some held-out rows are taken out as they are loaded, so nothing is made from them. They then
/// fill the held-out side, each class as often as before.
Pair CopiedRows::measure(std::size_t trial) const {
  const Site loaded = subject.earliestRows();
  if (related() == 0 || !subject.precedesLeaks())
    throw Unmeasurable("no probe could follow the rows from before they are copied to the held-out "
                       "side; load all rows first, and give each side a container of its own");
  Orders orders = rearranged(subject, loaded, trial);
  const Records leaky = runToScore(Orders(orders).record(heldOut.probe()));

  Numbers classes = loaded.classes();
  for (double& each : classes)
    if (std::isnan(each) || subject.scoring().task() == Task::Regression) each = 0;
  Random random = subject.random(Stream::Close, trial);
  const std::map<double, Indices> chosen = originalsToHoldOut(classes, random);
  Indices hidden, fillers = upTo(heldOut.rows);
  for (const auto& [label, originals] : chosen) {
    if (originals.empty()) throw Unmeasurable("no loaded row of one class is held out");
    for (const std::size_t i : originals) hidden.push_back(*descent.heldOut[i].begin());
  }
  std::map<double, std::size_t> filled;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const double label = classes[*descent.heldOut[i].begin()];
    const Indices& originals = chosen.at(label);
    fillers[places_[i]] = places_[originals[filled[label]++ % originals.size()]];
  }
  loaded.move(orders, loaded.all, hidden,
              alikeOf(subject, hidden, allBut(hidden, loaded.rows), classes, random));
  const Table side = heldOut.gather(leaky, heldOut.all);
  if (side.rows == 0) throw Unmeasurable("dealing the rows out anew changes how many are held out");
  heldOut.write(orders, heldOut.all, places_, rowsOf(side, fillers));
  return scoresOf(leaky, runToScore(orders));
}

class SharedRows : public Relatives {
public:
  using Relatives::Relatives;

  /// Rows can also reach the model by way of an earlier fold.
  Observation test() override {
    const bool isFollowed = follow();
    if (isFollowed && loaded_ && training.rows >= loaded_.rows && !subject.probes().otherRows &&
        !subject.probes().isModelKept)
      return testWholeTable();
    if (isFollowed && (related() > 0 || !subject.probes().isCrossValidated)) return observation();
    Observation seen = testInfluenceOfLabels();
    if (seen.crosses) try {
        if (subject.probes().isModelKept)
          findFolds();
        else if (!isFollowed && !isEmpty(pool_.labels) && afterTraining_.all == pool_.all)
          inPool_ = sortedSet(rowsScoredIn(subject, pool_));
      } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): only the effect needs them
      }
    return seen;
  }

  /// Where the sides have no containers, the held-out rows leave their table during training.
  Pair measure(std::size_t trial) const override {
    if (!lastFold_.empty()) return measureInFirstFold(trial);
    const Indices others = allBut(inPool_, pool_.rows);
    if (inPool_.empty() || others.empty()) return measureInTraining(trial);
    Orders orders = rearranged(subject, trial);
    const Records leaky = runToScore(Orders(orders).record(afterTraining_.probe()));
    Random random = subject.random(Stream::Close, trial);
    pool_.move(orders, pool_.all, inPool_,
               alikeOf(subject, inPool_, others, pool_.classes(), random));
    afterTraining_.write(orders, pool_.all, inPool_, afterTraining_.gather(leaky, pool_.all));
    const Records closed = runToScore(orders);
    // The model may keep the table itself, or have met the rows in an earlier fold.
    if (hasSamePredictions(roundOf(subject, leaky, heldOutRounds),
                           roundOf(subject, closed, heldOutRounds)))
      throw Unmeasurable("taking the held-out rows out of the table during training changed no "
                         "prediction; give each side a container of its own");
    return scoresOf(leaky, closed);
  }

private:
  Pair measureInTraining(std::size_t trial) const;

  bool shapePredictions(const Indices& trainingRows) const;
  Observation testWholeTable() const;

  /// By class, so that exchanging the two leaves a split by class as it is.
  void findFolds() {
    const Numbers classes = loaded_.classes();
    const auto rowsIn = [&](std::size_t round) {
      Indices rows = sortedSet(rowsScoredIn(subject, loaded_, round));
      std::ranges::sort(rows, {}, [&](std::size_t row) { return std::pair(classes[row], row); });
      return rows;
    };
    firstFold_ = rowsIn(0);
    lastFold_ = rowsIn(subject.rawRuns(subject.control())[0].size() - 1);
    for (Indices* fold : {&firstFold_, &lastFold_})
      fold->resize(std::min(firstFold_.size(), lastFold_.size()));
  }

  /// The rows of the last fold are scored again as the first, by a model that is still new.
  Pair measureInFirstFold(std::size_t trial) const {
    Orders orders = rearranged(subject, trial);
    const std::vector<Run> leaky = subject.runs(run(orders));
    Indices sources = upTo(loaded_.rows);
    for (std::size_t i = 0; i < lastFold_.size(); ++i)
      std::swap(sources[firstFold_[i]], sources[lastFold_[i]]);
    loaded_.move(orders, loaded_.all, upTo(loaded_.rows), sources);
    const std::vector<Run> closed = subject.runs(runToScore(orders));
    return {scoreOf(Run{leaky.back().back()}), scoreOf(Run{closed.back().front()})};
  }

  Site loaded_ = subject.siteOf(subject.probes().rows);
  Site scored_ = subject.siteOf(subject.probes().scored);
  Indices firstFold_, lastFold_;
  Site pool_ = subject.siteOf(subject.probes().pool);
  Site afterTraining_ = subject.siteOf(subject.probes().poolAfterTraining);
  Indices inPool_;
};

/// Each relative gives way to an unrelated training row of its class.
Pair SharedRows::measureInTraining(std::size_t trial) const {
  if (related() == 0)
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

  Orders orders = rearranged(subject, subject.earliestRows(), trial);
  const Records leaky = runToScore(Orders(orders).record(heldOut.probe()).record(scored_.probe()));
  training.move(orders, training.all, relatives, sources);
  // The held-out rows may be cut from the very table that is trained on. If they are a view of it,
  // putting them back before training would undo the change.
  scored_.write(orders, scored_.all, upTo(scored_.rows), scored_.gather(leaky, scored_.all));
  if (isEmpty(scored_.features))
    heldOut.write(orders, heldOut.all, upTo(heldOut.rows), heldOut.gather(leaky, heldOut.all));
  return scoresOf(leaky, runToScore(orders));
}

bool SharedRows::shapePredictions(const Indices& trainingRows) const {
  Random random = subject.random(Stream::Change, 0);
  std::vector<Orders> changes(1);
  training.move(changes[0], training.labels, trainingRows,
                othersOf(trainingRows, upTo(training.rows), training.classes(), random));
  // Wrong labels may cancel out, which one label for all cannot.
  const std::size_t other = othersOf({0}, upTo(training.rows), training.classes(), random)[0];
  for (const Push push : {Push::Up, Push::Down, Push::Far})
    for (const std::size_t model : {std::size_t{0}, other})
      if (std::optional<Orders> orders = pushed(subject, training, trainingRows, push, false)) {
        training.move(*orders, training.labels, trainingRows, Indices(trainingRows.size(), model));
        changes.push_back(std::move(*orders));
      }
  const Round control = roundOf(subject, subject.control(), 0);
  return std::ranges::any_of(changes, [&](const Orders& orders) {
    const Round changed = runRound(orders, 0);
    if (!isSame(changed.truth, control.truth))
      throw Unmeasurable("the held-out rows change with the table that is trained on");
    return !hasSamePredictions(changed, control);
  });
}

/// A learner that is handed every row may still skip the held-out ones.
Observation SharedRows::testWholeTable() const {
  if (heldOut.rows >= training.rows || !subject.keepsOrder()) return testInfluenceOfLabels();
  const Indices relatives = relatedTo(descent.heldOut, descent.training);
  const Indices others = allBut(relatives, training.rows);
  try {
    if (relatives.empty() || shapePredictions(relatives)) return observation();
    if (!others.empty() &&
        shapePredictions(sortedSet(standInsFor(subject, relatives.size(), others, 0))))
      return {false, "Training is handed the held-out rows, but changing them there left every "
                     "prediction as it was, while changing as many other rows did not."};
  } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): the labels still tell
  }
  return testInfluenceOfLabels();
}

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
