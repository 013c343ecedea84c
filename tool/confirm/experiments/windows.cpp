// Windows over one series that are dealt out at random: find when each is from, and its side.
#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::confirm {
namespace {

/// Into how many stretches the series is cut where tags do not survive.
constexpr std::size_t stretches = 16;

/// Every column but a label that has a table to itself.
Columns besideLabels(const Site& site) {
  Columns columns = site.all;
  for (std::size_t part = 0; part < columns.size(); ++part)
    if (!site.labels[part].empty() && site.all[part].size() == 1) columns[part].clear();
  return columns;
}

/// The windows are numbered through the training table and on through the held-out one, or as they
/// lie in a table that has both sides.
class ShuffledWindows : public Experiment {
public:
  using Experiment::Experiment;

  Observation test() override;
  Pair measure(std::size_t trial) const override;

private:
  void findSides();
  /// Whether the two sides have the same fields, with the label among them.
  bool areAlike() const;
  Table windowsIn(const Records& records) const;
  /// The windows that change when these readings take the values of those.
  Indices windowsThatRead(const Indices& readings, const Indices& sources) const;
  std::optional<Observation> followByTags();
  Observation followByChanges();
  /// A split by time shares a few readings at its edge, but puts no training window after it.
  std::size_t trainingAfterHeldOut() const;
  /// Window `order[i]` goes to place `i`.
  Orders deal(const Indices& order) const;

  Site series_ = subject.earliestRows();
  Site training_ = subject.siteOf(subject.probes().training);
  Site heldOut_ = subject.siteOf(subject.probes().heldOut);
  Site pool_;
  Indices trainingPlaces_, heldOutPlaces_;
  /// For each window, a number that grows with its time.
  Indices times_;
};

Unmeasurable cannotFollow() {
  return Unmeasurable("the series could not be followed into the windows of each side; load the "
                      "whole series first, and keep the windows in a named container");
}

Unmeasurable cannotDeal() {
  return Unmeasurable("the windows could not be dealt out anew; keep them, and their labels, in "
                      "named containers");
}

void ShuffledWindows::findSides() {
  if (training_ && heldOut_) {
    trainingPlaces_ = upTo(training_.rows);
    heldOutPlaces_ = allBut(trainingPlaces_, training_.rows + heldOut_.rows);
    return;
  }
  pool_ = training_ = heldOut_ = subject.siteOf(subject.probes().pool);
  if (!pool_) throw cannotFollow();
  heldOutPlaces_ = sortedSet(rowsScoredIn(subject, pool_));
  trainingPlaces_ = allBut(heldOutPlaces_, pool_.rows);
}

bool ShuffledWindows::areAlike() const {
  const auto fieldsOf = [](const Site& site) {
    std::vector<std::pair<std::string, std::size_t>> fields;
    for (std::size_t part = 0; part < site.all.size(); ++part)
      if (const std::string& name = site.point->parts[part].name; !site.all[part].empty())
        fields.emplace_back(name.substr(std::min(name.rfind(']'), name.size())),
                            site.all[part].size());
    return fields;
  };
  const Table all = heldOut_.gather(subject.control(), heldOut_.all);
  const Numbers truths = roundOf(subject, subject.control(), 0).truth;
  const bool hasLabels = !isEmpty(heldOut_.labels) ||
                         std::ranges::any_of(upTo(all.columns()), [&](std::size_t column) {
                           return risesAlike(all.column(column), truths);
                         });
  return hasLabels && fieldsOf(training_) == fieldsOf(heldOut_);
}

Table ShuffledWindows::windowsIn(const Records& records) const {
  if (pool_) return pool_.gather(records, pool_.all);
  const auto inputsOf = [&](const Site& site) {
    return site.gather(records, areAlike() ? site.all : besideLabels(site));
  };
  return stacked(inputsOf(training_), inputsOf(heldOut_));
}

Indices ShuffledWindows::windowsThatRead(const Indices& readings, const Indices& sources) const {
  Orders orders;
  series_.move(orders, series_.all, readings, sources);
  const Table changed =
      windowsIn(run(orders.record(training_.probe()).record(heldOut_.probe()).stopOnceRecorded()));
  if (changed.rows != times_.size()) throw cannotFollow();
  return changedRows(windowsIn(subject.control()), changed);
}

std::size_t ShuffledWindows::trainingAfterHeldOut() const {
  const std::size_t first = times_[std::ranges::min(
      heldOutPlaces_, {}, [&](std::size_t place) { return times_[place]; })];
  return std::ranges::count_if(trainingPlaces_,
                               [&](std::size_t place) { return times_[place] > first; });
}

std::optional<Observation> ShuffledWindows::followByTags() {
  std::optional<Descent> found = followTags(subject, series_, training_, heldOut_, true, true);
  if (!found) return std::nullopt;
  Sources all = std::move(found->training);
  if (!pool_) all.insert(all.end(), found->heldOut.begin(), found->heldOut.end());
  // That is the series itself, from which the windows are read as they are needed.
  if (std::ranges::all_of(all, [](const auto& window) { return window.size() == 1; }) &&
      all.size() == series_.rows)
    throw cannotFollow();
  Sources training, heldOut;
  for (const std::size_t place : trainingPlaces_) training.push_back(all[place]);
  for (const std::size_t place : heldOutPlaces_) heldOut.push_back(all[place]);
  for (const auto& window : all) times_.push_back(*window.begin());
  const std::size_t related = relatedTo(training, heldOut).size(), later = trainingAfterHeldOut();
  if ((related == 0 || later == 0) && !accountsFor({training, heldOut}, series_.rows))
    throw cannotFollow();
  return Observation{
      related > 0 && later > 0,
      fmt::format("Every reading was tagged as it was loaded. {} of the {} held-out "
                  "windows share one with a training window, and {} training windows "
                  "start after the first held-out one.",
                  related, heldOut.size(), later)};
}

/// For features that are computed from the readings, such as returns.
Observation ShuffledWindows::followByChanges() {
  subject.requireRepeatable();
  times_.assign(trainingPlaces_.size() + heldOutPlaces_.size(), 0);
  const auto isHeldOut = [&](std::size_t place) {
    return std::ranges::binary_search(heldOutPlaces_, place);
  };
  std::size_t shared = 0;
  for (std::size_t stretch = 1; stretch < stretches; ++stretch) {
    const std::size_t start = series_.rows * stretch / stretches;
    const Indices later = allBut(upTo(start), series_.rows);
    Indices sources = later;
    subject.random(Stream::Change, stretch).shuffle(sources);
    for (const std::size_t place : windowsThatRead(later, sources)) times_[place] = stretch;
    if (stretch % 2 == 0) continue;
    const Indices readers = windowsThatRead({start}, {(start + series_.rows / 2) % series_.rows});
    const auto heldOut = std::ranges::count_if(readers, isHeldOut);
    // A reading that reaches most windows has gone through a fit.
    shared += heldOut > 0 && heldOut < std::ssize(readers) && 4 * readers.size() < times_.size();
  }
  // One stretch of time that is held out has two edges.
  if (shared <= 2 || trainingAfterHeldOut() == 0) throw cannotFollow();
  return {true,
          fmt::format("Of {} readings that were changed one at a time, {} changed both a "
                      "training window and a held-out one, and {} training windows come after "
                      "the first held-out one.",
                      stretches / 2, shared, trainingAfterHeldOut())};
}

Observation ShuffledWindows::test() {
  if (!series_) throw cannotFollow();
  try {
    findSides();
    const std::optional<Observation> seen = followByTags();
    if (seen && !seen->crosses && !subject.precedesLeaks()) throw cannotFollow();
    return seen ? *seen : followByChanges();
  } catch (const Unmeasurable&) {
    times_.clear();
    subject.requireRepeatable();
    if (const auto seen = testInfluenceOfRows(series_, heldOutRounds)) return *seen;
    throw;
  }
}

Orders ShuffledWindows::deal(const Indices& order) const {
  Orders orders;
  if (pool_) {
    pool_.move(orders, pool_.all, upTo(pool_.rows), order);
    return orders;
  }
  const Records& control = subject.control();
  const Site labels = subject.siteOf(subject.probes().heldOutLabels);
  const Table inputs = windowsIn(control);
  const auto first = std::span(order).first(training_.rows),
             second = std::span(order).last(heldOut_.rows);
  if (areAlike()) {
    training_.write(orders, training_.all, upTo(first.size()), rowsOf(inputs, first));
    heldOut_.write(orders, heldOut_.all, upTo(second.size()), rowsOf(inputs, second));
    return orders;
  }
  const Table targets =
      stacked(training_.gather(control, training_.labels), labels.gather(control, labels.labels));
  if (inputs.rows != order.size() || targets.rows != order.size()) throw cannotDeal();
  training_.write(orders, besideLabels(training_), upTo(first.size()), rowsOf(inputs, first));
  training_.write(orders, training_.labels, upTo(first.size()), rowsOf(targets, first));
  heldOut_.write(orders, besideLabels(heldOut_), upTo(second.size()), rowsOf(inputs, second));
  labels.write(orders, labels.labels, upTo(second.size()), rowsOf(targets, second));
  return orders;
}

/// The same windows are dealt out twice: at random, and with one stretch of time held out.
Pair ShuffledWindows::measure(std::size_t trial) const {
  if (times_.empty()) throw cannotDeal();
  Random random = subject.random(Stream::Close, trial);
  Indices atRandom = upTo(times_.size()), byTime = atRandom;
  random.shuffle(atRandom);
  std::ranges::sort(byTime, {},
                    [&](std::size_t window) { return std::pair(times_[window], window); });
  const auto start =
      byTime.begin() + static_cast<std::ptrdiff_t>(random.below(trainingPlaces_.size() + 1));
  const auto end = start + std::ssize(heldOutPlaces_);
  Indices order(times_.size());
  for (std::size_t i = 0; i < heldOutPlaces_.size(); ++i)
    order[heldOutPlaces_[i]] = start[static_cast<std::ptrdiff_t>(i)];
  byTime.erase(start, end);
  // A learner that goes through its rows once would otherwise end on the latest ones.
  random.shuffle(byTime);
  for (std::size_t i = 0; i < byTime.size(); ++i) order[trainingPlaces_[i]] = byTime[i];
  return {scoreOf(runToScore(deal(atRandom))), scoreOf(runToScore(deal(order)))};
}

} // namespace

std::unique_ptr<Experiment> shuffledWindows(const Subject& subject,
                                            const probes::FindingProbes& probes) {
  return std::make_unique<ShuffledWindows>(subject, probes);
}

} // namespace leakproof::confirm
