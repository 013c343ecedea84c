// One row that reaches both sides: tag the rows as they are loaded, and read the tags on each side.
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace leakproof::confirm {
namespace {

using Sources = std::vector<std::set<std::size_t>>;

/// The rows of one side that share a source with the other.
Indices relatedTo(const Sources& other, const Sources& side) {
  std::set<std::size_t> all;
  for (const auto& sources : other) all.insert(sources.begin(), sources.end());
  Indices rows = upTo(side.size());
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::none_of(side[row], [&](std::size_t each) { return all.contains(each); });
  });
  return rows;
}

class Relatives : public Experiment {
public:
  Relatives(const Subject& subject, const probes::FindingProbes& probes)
      : Experiment(subject, probes), training(subject.siteOf(subject.probes().training)),
        heldOut(subject.siteOf(subject.probes().heldOut)) {}

  Pair measure(std::size_t trial) const override;

protected:
  bool follow() {
    auto found =
        followTags(subject, subject.siteOf(subject.probes().rows), training, heldOut, true);
    if (found) adopt(std::move(*found));
    return found.has_value();
  }
  void adopt(Descent found) {
    descent = std::move(found);
    related_ = relatedTo(descent.training, descent.heldOut).size();
  }
  std::size_t related() const { return related_; }
  Observation observation(bool crosses) const {
    return {crosses,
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
  std::map<double, Indices> byClass;
  for (const std::size_t row : unrelated) byClass[classes[row]].push_back(row);
  Random random = subject.random(Stream::Close, trial);
  Indices sources;
  for (const std::size_t row : relatives) {
    const auto alike = byClass.find(classes[row]);
    const bool hasAlike = alike != byClass.end() && subject.scoring().task() != Task::Regression;
    const Indices& pool = hasAlike ? alike->second : unrelated;
    sources.push_back(pool[random.below(pool.size())]);
  }

  // The held-out rows may be cut from the very table that is trained on, or be a view of it.
  const Site scored = subject.siteOf(subject.probes().scored);
  Orders orders = subject.rearrange(trial);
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
    return follow() || followInPool() ? observation(related() > 0) : testInfluenceOfLabels();
  }

private:
  /// The pool then stands for the training side, in which its held-out rows have no source.
  bool followInPool() {
    const Site pool = subject.siteOf(subject.probes().pool);
    auto found = followTags(subject, subject.siteOf(subject.probes().rows), pool, pool, true);
    if (!found || isEmpty(pool.labels)) return false;
    found->heldOut.clear();
    for (const std::size_t row : rowsScoredIn(subject, pool, 0, subject.heldOutRounds()))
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
    if (isFollowed && (related() > 0 || !subject.probes().isCrossValidated))
      return observation(related() > 0);
    return testInfluenceOfLabels();
  }
};

class ShuffledWindows : public Relatives {
public:
  using Relatives::Relatives;

  /// A split by time shares a few values at its edge, but puts no training window after it.
  Observation test() override {
    if (!follow())
      throw Unmeasurable(
          "the series could not be followed into the windows of each side; keep each "
          "side in a container of its own");
    const auto startOf = [](const std::set<std::size_t>& window) { return *window.begin(); };
    const std::size_t firstHeldOut = startOf(std::ranges::min(descent.heldOut, {}, startOf));
    const auto later = std::ranges::count_if(
        descent.training, [&](const auto& window) { return startOf(window) > firstHeldOut; });
    Observation seen = observation(related() > 0 && later > 0);
    seen.text += fmt::format(" {} training windows start after the first held-out one.", later);
    return seen;
  }

  Pair measure(std::size_t trial) const override;
};

/// The same windows are dealt out twice: at random, and with one stretch of time held out.
Pair ShuffledWindows::measure(std::size_t trial) const {
  subject.requireRepeatable();
  const Site labels = subject.siteOf(subject.probes().heldOutLabels);
  const Records& control = subject.control();
  const auto rest = [](const Site& site) {
    Columns columns = site.all;
    for (std::size_t part = 0; part < columns.size(); ++part)
      if (!site.labels[part].empty() && site.all[part].size() == 1) columns[part].clear();
    return columns;
  };
  const auto joined = [](Table first, const Table& second) {
    if (first.columns() == 0 || first.columns() != second.columns())
      throw Unmeasurable("the windows of the two sides could not be dealt out anew");
    first.cells.insert(first.cells.end(), second.cells.begin(), second.cells.end());
    first.rows += second.rows;
    return first;
  };
  const Table inputs =
      joined(training.gather(control, rest(training)), heldOut.gather(control, rest(heldOut)));
  const Table targets =
      joined(training.gather(control, training.labels), labels.gather(control, labels.labels));
  const auto deal = [&](const Indices& order) {
    const auto cut = [&](const Table& all, std::size_t first, std::size_t rows) {
      Table part{rows, all.kinds};
      for (std::size_t i = first; i < first + rows; ++i)
        std::ranges::copy(all.row(order[i]), std::back_inserter(part.cells));
      return part;
    };
    Orders orders;
    training.write(orders, rest(training), upTo(training.rows), cut(inputs, 0, training.rows));
    training.write(orders, training.labels, upTo(training.rows), cut(targets, 0, training.rows));
    heldOut.write(orders, rest(heldOut), upTo(heldOut.rows),
                  cut(inputs, training.rows, heldOut.rows));
    labels.write(orders, labels.labels, upTo(labels.rows),
                 cut(targets, training.rows, labels.rows));
    return subject.scoring().score(subject.heldOutPart(subject.reported(run(orders))));
  };

  Random random = subject.random(Stream::Close, trial);
  Indices atRandom = upTo(inputs.rows), byTime = atRandom;
  random.shuffle(atRandom);
  std::ranges::sort(byTime, {}, [&](std::size_t row) {
    return *(row < training.rows ? descent.training[row] : descent.heldOut[row - training.rows])
                .begin();
  });
  const auto start = byTime.begin() + static_cast<std::ptrdiff_t>(random.below(training.rows + 1));
  std::rotate(start, start + static_cast<std::ptrdiff_t>(heldOut.rows), byTime.end());
  return {deal(atRandom), deal(byTime)};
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

std::unique_ptr<Experiment> shuffledWindows(const Subject& subject,
                                            const probes::FindingProbes& probes) {
  return std::make_unique<ShuffledWindows>(subject, probes);
}

} // namespace leakproof::confirm
