// Held-out labels that reach what they should only judge: the features, or the choice of a model.
#include "tool/confirm/experiments/changes.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace leakproof::confirm {
namespace {

/// For each column, a hash of the set of rows without it; and last, with all columns.
std::vector<std::uint64_t> hashesWithoutEach(const std::vector<Table>& tables) {
  std::vector<std::uint64_t> sums(tables[0].columns() + 1);
  for (const Table& table : tables)
    for (std::size_t row = 0; row < table.rows; ++row) {
      std::vector<std::uint64_t> cells(sums.size());
      std::uint64_t all = 0;
      for (std::size_t c = 0; c + 1 < sums.size(); ++c)
        all += cells[c] = Random(std::bit_cast<std::uint64_t>(table.at(row, c)), c).next();
      for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += Random(all - cells[c]).next();
    }
  return sums;
}

class LabelInFeatures : public Experiment {
public:
  LabelInFeatures(const Subject& subject, const probes::FindingProbes& probes)
      : Experiment(subject, probes), training_(subject.siteOf(subject.probes().training)),
        heldOut_(subject.siteOf(subject.probes().heldOut)) {
    if (const Site pool = subject.siteOf(subject.probes().pool); pool && !(training_ && heldOut_)) {
      heldOut_ = pool;
      training_ = {};
    }
  }

  Observation test() override;
  Pair measure(std::size_t trial) const override;

private:
  /// Every column but those of a container that is only the label.
  static Columns inputsOf(const Site& site);
  Indices columnsThatFollow(const Records& shuffled) const;
  /// Deals the leaking cells out among the rows, which leaves their scale as it was.
  void blank(Orders& orders, const Site& site, std::size_t trial) const;

  /// A table that has both sides stands as the second, and there is then no first.
  Site training_, heldOut_;
  /// Positions among the inputs.
  Indices leaking_;
};

Columns LabelInFeatures::inputsOf(const Site& site) {
  Columns columns = site.all;
  for (std::size_t part = 0; part < columns.size(); ++part)
    if (site.point->parts[part].content == probes::Content::Labels) columns[part].clear();
  return columns;
}

Indices LabelInFeatures::columnsThatFollow(const Records& shuffled) const {
  const Table old = heldOut_.gather(subject.control(), inputsOf(heldOut_));
  const Table fresh = heldOut_.gather(shuffled, inputsOf(heldOut_));
  Indices changed;
  bool staysPut = false;
  for (std::size_t c = 0; c < fresh.columns(); ++c) {
    const Numbers values = old.column(c);
    if (!isSame(values, fresh.column(c)))
      changed.push_back(c);
    else
      staysPut |= distinct(values).size() > 1;
  }
  if (staysPut) return changed;

  // A split by class has moved the rows, but both sides together still have the same ones.
  const Table oldRest = training_.gather(subject.control(), inputsOf(training_));
  const Table freshRest = training_.gather(shuffled, inputsOf(training_));
  if (fresh.rows == 0 || freshRest.columns() != fresh.columns()) return {};
  const auto first = hashesWithoutEach({old, oldRest});
  const auto second = hashesWithoutEach({fresh, freshRest});
  std::erase_if(changed, [&](std::size_t c) {
    return first[c] != second[c] || first.back() == second.back();
  });
  return changed;
}

void LabelInFeatures::blank(Orders& orders, const Site& site, std::size_t trial) const {
  Columns columns = inputsOf(site);
  std::size_t position = 0;
  for (Indices& part : columns) {
    Indices kept;
    for (const std::size_t column : part)
      if (std::ranges::count(leaking_, position++)) kept.push_back(column);
    part = std::move(kept);
  }
  Indices sources = upTo(site.rows);
  subject.random(Stream::Close, trial).shuffle(sources);
  site.move(orders, columns, upTo(site.rows), sources);
}

Observation LabelInFeatures::test() {
  subject.requireRepeatable();
  if (heldOut_)
    leaking_ = columnsThatFollow(run(subject.shuffleLabels(0)
                                         .record(heldOut_.probe())
                                         .record(training_.probe())
                                         .stopOnceRecorded()));
  if (leaking_.empty()) return testInfluenceOfLabels();

  // The label may only be stored beside the features, in a column that the model skips.
  Orders orders;
  blank(orders, heldOut_, 0);
  const Round control = roundOf(subject, subject.control(), heldOutRounds);
  const Round changed = runRound(orders, heldOutRounds);
  // In a table that is trained on, the label itself changes the predictions.
  const bool isOnlyAFeature = training_ || isSame(changed.truth, control.truth);
  if (changed.truth.empty() || hasSamePredictions(changed, control) || !isOnlyAFeature) {
    leaking_.clear();
    return testInfluenceOfLabels();
  }
  return {true, fmt::format("Changing the labels as they were loaded changed {} of the model's "
                            "inputs (the first is number {}, counted from 0), and the predictions "
                            "depend on {}.",
                            leaking_.size(), leaking_[0], leaking_.size() == 1 ? "it" : "them")};
}

Pair LabelInFeatures::measure(std::size_t trial) const {
  const bool isPool = heldOut_.point == &subject.probes().pool;
  const Site labels = isPool ? heldOut_ : subject.siteOf(subject.probes().heldOutLabels);
  if (leaking_.empty() || !(training_ || isPool) || !labels ||
      !std::ranges::count(labels.point->parts, probes::Content::Labels, &probes::Part::content))
    throw Unmeasurable("no probe could blank the feature and leave the label; keep the labels of "
                       "each side in a container of their own");
  Orders orders = rearranged(subject, trial);
  const Records leaky = runToScore(orders);
  blank(orders, training_, trial);
  blank(orders, heldOut_, trial + mostPairs);
  return scoresOf(leaky, runToScore(orders));
}

class Selection : public Experiment {
public:
  using Experiment::Experiment;

  Observation test() override;
  Pair measure(std::size_t trial) const override;

private:
  std::vector<Run> candidatesIn(const Records& records) const;
  Numbers outcomesOf(const Records& records) const;
  Indices rowsThatFavour(const Run& candidate, const Site& site) const;
};

std::vector<Run> Selection::candidatesIn(const Records& records) const {
  std::vector<Run> runs = subject.runs(records);
  if (subject.picksInEachFold())
    for (Run& each : runs) each.resize(1);
  return runs;
}

/// Where the program's own comparison gives no number, the best of its scores is its winner.
Numbers Selection::outcomesOf(const Records& records) const {
  Numbers outcomes;
  for (const Event& event : records.events()) {
    // The rows that one fold holds out are trained on in the next.
    if (event.probe == subject.probes().score + leakproof_probe::FoldStarts && !outcomes.empty())
      break;
    if (probes.decision && event.probe == probes.decision)
      outcomes.insert(outcomes.end(), event.numbers.begin(), event.numbers.end());
  }
  if (!outcomes.empty()) return outcomes;
  const std::vector<Run> runs = subject.runs(records);
  return {static_cast<double>(&subject.scoring().best(runs) - runs.data())};
}

/// For each held-out row, the one whose label is nearest to what the candidate predicts. None
/// unless the site has just the truths, in their order.
Indices Selection::rowsThatFavour(const Run& candidate, const Site& site) const {
  const Round pairs = pooled(candidate);
  if (!risesAlike(pairs.truth, site.classes())) return {};
  std::map<double, std::size_t> rowWith;
  for (std::size_t row = 0; row < site.rows; ++row) rowWith[pairs.truth[row]] = row;
  Indices sources;
  for (const double predicted : pairs.predicted) {
    const auto above = rowWith.lower_bound(predicted);
    sources.push_back((above == rowWith.end() ? std::prev(above) : above)->second);
  }
  return sources;
}

Observation Selection::test() {
  constexpr std::size_t attempts = 6;
  subject.requireRepeatable();
  if (probes.decision && !subject.control().passed(probes.decision))
    return {false, "The program reached its score without ever making this comparison."};
  Site site = subject.siteOf(subject.probes().heldOutLabels);
  Indices rows = upTo(site.rows);
  if (isEmpty(site.labels)) {
    site = subject.origin();
    rows = heldOutRowsOf(subject, site);
  }
  const std::vector<Run> runs = candidatesIn(subject.control());
  const std::size_t candidates = runs.size();
  const Numbers control = outcomesOf(subject.control());
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    Random random = subject.random(Stream::Change, attempt);
    Indices sources = othersOf(rows, rows, attempt == 0 ? site.classes() : Numbers(), random);
    // Labels that agree with the first or the last candidate make it the winner.
    if (const Indices biased = rowsThatFavour(attempt == 1 ? runs.front() : runs.back(), site);
        (attempt == 1 || attempt == 2) && biased.size() == rows.size())
      sources = biased;
    Orders orders;
    site.move(orders, site.labels, rows, sources);
    if (subject.picksInEachFold()) orders.stopAfter(probes.decision, control.size());
    // With one candidate, a comparison against a starting value says nothing of a choice.
    if (!isSame(outcomesOf(run(orders)), control) && (candidates > 1 || control.size() == 1))
      return {true,
              fmt::format("Changing only the {} held-out labels changed which candidate wins.",
                          rows.size())};
  }
  throw Unmeasurable(
      fmt::format("in {} tries no change of the held-out labels changed the winner "
                  "among {} scored here; run it with the candidates of a real search",
                  attempts, candidates));
}

Pair Selection::measure(std::size_t trial) const {
  const std::vector<Run> runs = candidatesIn(run(rearranged(subject, trial)));
  const bool areComparable = std::ranges::all_of(
      runs, [&](const Run& each) { return pooled(each).truth == pooled(runs[0]).truth; });
  if (runs.size() < 2 || !areComparable)
    throw Unmeasurable("the candidates are not scored in one place, on the same rows in one order");
  const Scoring& scoring = subject.scoring();
  return {scoring.score(scoring.best(runs)), scoring.scoreOfFairPick(runs)};
}

} // namespace

std::unique_ptr<Experiment> labelInFeatures(const Subject& subject,
                                            const probes::FindingProbes& probes) {
  return std::make_unique<LabelInFeatures>(subject, probes);
}

std::unique_ptr<Experiment> selection(const Subject& subject, const probes::FindingProbes& probes) {
  return std::make_unique<Selection>(subject, probes);
}

} // namespace leakproof::confirm
