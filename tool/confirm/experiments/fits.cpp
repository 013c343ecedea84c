// A fit that sees held-out rows: change those rows where it reads them, and see what follows.
#include "runtime/confirm/row_map.h"
#include "tool/confirm/experiments/experiment.h"
#include "tool/confirm/experiments/following.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {
namespace {

/// A range or a median ignores a small change, and a minimum ignores a rise. Whole numbers may be
/// positions or keys, so they are pushed out of their range last, and the program may crash on it.
enum class Push : std::uint8_t { Up, Down, WholeNumbers };
constexpr std::array pushes{Push::Up, Push::Down, Push::WholeNumbers};

class FitExperiment : public Experiment {
protected:
  FitExperiment(const Subject& subject, const probes::FindingProbes& probes)
      : Experiment(subject, probes), before(subject.siteOf(probes.before)),
        after(subject.siteOf(probes.after)), applied(subject.siteOf(probes.applied)) {
    if (after.rows != before.rows) after = {};
    if (applied.rows != before.rows) applied = {};
  }

  void findRows() {
    subject.requireRepeatable();
    if (!before)
      throw Unmeasurable("no probe could reach the rows that this fit reads; give the fit a "
                         "statement of its own, with its rows in a named container");
    heldOut = heldOutRowsOf(subject, before);
    others = allBut(heldOut, before.rows);
  }

  /// Nothing if there is no column of that kind.
  std::optional<Orders> change(const Indices& rows, Push push, bool withLabels) const;

  /// Those of `rows` that differ from the control.
  std::size_t countChanged(const Site& site, const Columns& columns, const Records& records,
                           const Indices& rows) const {
    const Table table = site.gather(records, columns);
    if (table.rows == 0) return 0;
    const Indices changed = changedRows(site.gather(subject.control(), columns), table);
    return std::ranges::count_if(
        rows, [&](std::size_t row) { return std::ranges::binary_search(changed, row); });
  }

  Site before, after, applied;
  Indices heldOut, others;
};

std::optional<Orders> FitExperiment::change(const Indices& rows, Push push, bool withLabels) const {
  Random random = subject.random(Stream::Change, static_cast<std::size_t>(push));
  const Columns& columns = withLabels ? before.all : before.features;
  const Table control = before.gather(subject.control(), columns);
  const Indices sources = othersOf(rows, upTo(before.rows), before.classes(), random);
  const CellKind pushed = push == Push::WholeNumbers ? CellKind::Whole : CellKind::Real;
  Table changed = control;
  bool pushedAny = push == Push::Up;
  for (std::size_t part = 0, next = 0; part < columns.size(); ++part)
    for (const std::size_t own : columns[part]) {
      const std::size_t column = next++;
      const Numbers values = distinct(control.column(column));
      const bool isClass = std::ranges::count(before.labels[part], own) &&
                           subject.scoring().task() != Task::Regression;
      const bool isPushed = control.kinds[column] == pushed && !isClass && !values.empty();
      pushedAny |= isPushed;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        double& cell = changed.at(rows[i], column) = control.at(sources[i], column);
        if (!isPushed) continue;
        const double step = (values.back() - values.front() + 1) * (1 + random.uniform());
        cell = push == Push::Down ? values.front() - step : values.back() + step;
      }
    }
  if (!pushedAny) return std::nullopt;
  Orders orders;
  before.write(orders, columns, rows, changed);
  return orders;
}

class FitOnAllRows : public FitExperiment {
public:
  FitOnAllRows(const Subject& subject, const probes::FindingProbes& probes)
      : FitExperiment(subject, probes), training_(subject.siteOf(subject.probes().training)) {}

  Observation test() override;
  Pair measure(std::size_t trial) const override;

private:
  bool canWatchTraining() const { return (training_ && probes.showsInTraining) || applied; }
  /// The columns after the fit in which a row other than the held-out ones differs.
  Columns columnsThatDiffer(const Records& first, const Records& second) const;
  /// What changed of all that reaches training, or nothing.
  std::optional<std::string> watch(Orders orders) const;
  Orders hide(Orders orders, const Columns& columns, std::size_t trial) const;
  Pair measureWithoutLabels(const Orders& rearranged, const Records& leaky,
                            std::size_t trial) const;

  Site training_;
};

/// Scaling a target keeps its order; another split does not.
bool risesAlike(const Numbers& first, const Numbers& second) {
  if (first.size() != second.size()) return false;
  for (std::size_t i = 1; i < first.size(); ++i)
    if ((first[i] > first[i - 1]) != (second[i] > second[i - 1])) return false;
  return true;
}

std::optional<std::string> FitOnAllRows::watch(Orders orders) const {
  orders.record(after.probe()).record(applied.probe()).record(training_.probe());
  if (canWatchTraining()) orders.stopOnceRecorded();
  const Records records = run(orders);
  const Records& control = subject.control();
  std::optional<std::string> transformed;
  for (const Site* site : {&applied, &after})
    if (const std::size_t count = countChanged(*site, site->all, records, others))
      transformed = fmt::format("{} of the {} other rows that it transforms", count, others.size());

  const Table table = training_.gather(records, training_.all);
  const Indices changed = changedRows(training_.gather(control, training_.all), table);
  if (!changed.empty()) {
    const bool isSameSplit =
        table.rows > 0 && risesAlike(training_.gather(records, training_.labels).cells,
                                     training_.gather(control, training_.labels).cells);
    if (isSameSplit)
      return fmt::format("{} of the {} rows that reach training", changed.size(), training_.rows);
    if (!transformed) throw Unmeasurable("changing the held-out rows also moved the split");
  } else if (training_ && probes.showsInTraining) {
    return std::nullopt;
  }
  if (transformed) return transformed;
  // The held-out rows are as they were only if they could all be put back.
  if (!canWatchTraining() && after && probes.isContained &&
      !hasSamePairs(subject.heldOutPart(subject.reported(control)),
                    subject.heldOutPart(subject.reported(records))))
    return "the predictions, though the rows were put back after the fit";
  return std::nullopt;
}

Observation FitOnAllRows::test() {
  findRows();
  for (const Push push : pushes) {
    // Labels that cannot be put back could move a split by class.
    std::optional<Orders> orders = change(heldOut, push, static_cast<bool>(after));
    if (!orders) continue;
    after.write(*orders, after.all, heldOut, after.gather(subject.control(), after.all));
    try {
      if (const auto changed = watch(*orders))
        return {true, fmt::format("Changing only the {} held-out rows at this fit's input changed "
                                  "{}.",
                                  heldOut.size(), *changed)};
    } catch (const Unmeasurable&) {
      if (push != Push::WholeNumbers) throw;
    }
  }
  const std::optional<Orders> positive = change(others, Push::Up, false);
  if (!canWatchTraining() || !positive || !watch(*positive))
    throw Unmeasurable("nothing was seen to cross, but no probe could watch all that reaches "
                       "training; copy the training rows into a container of their own");
  return {false, fmt::format("Changing the {} held-out rows at this fit's input left what reaches "
                             "training bit for bit the same, while changing the training rows did "
                             "not.",
                             heldOut.size())};
}

/// Puts training rows in the place of the held-out ones, each once as far as they last.
Orders FitOnAllRows::hide(Orders orders, const Columns& columns, std::size_t trial) const {
  Indices sources = others;
  subject.random(Stream::Close, trial).shuffle(sources);
  for (std::size_t i = 0; sources.size() < heldOut.size(); ++i) sources.push_back(sources[i]);
  before.move(orders, columns, heldOut, sources);
  return orders;
}

Columns FitOnAllRows::columnsThatDiffer(const Records& first, const Records& second) const {
  const Table a = after.gather(first, after.all), b = after.gather(second, after.all);
  if (a.rows == 0 || b.rows == 0)
    throw Unmeasurable("without the held-out rows the fit gives a table of another shape");
  Columns columns(after.all.size());
  for (std::size_t part = 0, next = 0; part < columns.size(); ++part)
    for (const std::size_t own : after.all[part]) {
      const std::size_t column = next++;
      if (!std::ranges::all_of(others, [&](std::size_t row) {
            return isSame(a.at(row, column), b.at(row, column));
          }))
        columns[part].push_back(own);
    }
  return columns;
}

Pair FitOnAllRows::measure(std::size_t trial) const {
  if (!after || !probes.isContained || others.empty())
    throw Unmeasurable("no probe could put the held-out rows back after the fit; give the fit a "
                       "statement of its own, apart from the split");
  const Orders rearranged = subject.rearrange(trial);
  const Records leaky = run(Orders(rearranged).record(before.probe()).record(after.probe()));
  const Orders hidden = hide(rearranged, before.all, trial);
  Orders closed = hidden;
  after.write(closed, after.all, heldOut, after.gather(leaky, after.all));

  // Where the fit is applied in the same breath, the hidden rows have yet to go through it.
  const Records shown = run(Orders(hidden).record(after.probe()).stopOnceRecorded());
  if (const Columns fitted = columnsThatDiffer(leaky, shown); !isEmpty(fitted)) {
    const Table input = before.gather(leaky, before.all);
    const auto mapped = applyObservedMap(input, after.gather(shown, fitted), others, input);
    if (!mapped) return measureWithoutLabels(rearranged, leaky, trial);
    after.write(closed, fitted, heldOut, *mapped);
  }
  return scoresOf(leaky, run(closed));
}

/// The fit still sees the held-out rows, but with the labels of training rows.
Pair FitOnAllRows::measureWithoutLabels(const Orders& rearranged, const Records& leaky,
                                        std::size_t trial) const {
  Orders orders = hide(rearranged, before.labels, trial);
  after.write(orders, after.labels, heldOut, after.gather(leaky, after.labels));
  const Records closed = run(orders.record(after.probe()));
  if (changedRows(after.gather(leaky, after.features), after.gather(closed, after.features))
          .empty())
    throw Unmeasurable("the fit is applied as it is made, in a way that could not be replayed on "
                       "other rows; fit in one statement and transform in another");
  return scoresOf(leaky, closed);
}

class FitOnHeldOutRows : public FitExperiment {
public:
  FitOnHeldOutRows(const Subject& subject, const probes::FindingProbes& probes)
      : FitExperiment(subject, probes), side_(subject.siteOf(subject.probes().heldOut)) {}

  Observation test() override;
  Pair measure(std::size_t trial) const override;

private:
  Site side_;
};

Observation FitOnHeldOutRows::test() {
  findRows();
  const Site& watched = applied ? applied : side_;
  const Indices rows = applied ? heldOut : upTo(side_.rows);
  bool showed = false;
  for (const Push push : pushes) {
    std::optional<Orders> orders = change({heldOut[0]}, push, true);
    if (!orders || !watched) continue;
    const Records records = run(orders->record(watched.probe()).stopOnceRecorded());
    const std::size_t count = countChanged(watched, watched.all, records, rows);
    if (count > 1)
      return {true, fmt::format("Changing one held-out row at this fit's input changed how {} of "
                                "the other {} are transformed.",
                                count - 1, rows.size() - 1)};
    showed |= count == 1;
  }
  if (!showed)
    throw Unmeasurable(
        "no probe could watch the held-out rows after this fit; keep them in a named "
        "container once they are transformed");
  return {false, "Changing one held-out row at this fit's input changed that row and no other."};
}

Pair FitOnHeldOutRows::measure(std::size_t trial) const {
  const Site rawTraining = subject.siteOf(subject.probes().trainingCut);
  const Site training = subject.siteOf(subject.probes().training);
  const Site raw = subject.siteOf(subject.probes().heldOutCut);
  Orders orders = subject.rearrange(trial);
  const Records leaky =
      run(Orders(orders).record(rawTraining.probe()).record(training.probe()).record(raw.probe()));
  const auto mapped = applyObservedMap(rawTraining.gather(leaky, rawTraining.features),
                                       training.gather(leaky, training.features),
                                       upTo(training.rows), raw.gather(leaky, raw.features));
  if (!mapped || mapped->rows != side_.rows ||
      mapped->columns() != side_.gather(subject.control(), side_.features).columns())
    throw Unmeasurable("what is done to the training rows could not be replayed on the held-out "
                       "rows");
  side_.write(orders, side_.features, upTo(side_.rows), *mapped);
  return scoresOf(leaky, run(orders));
}

} // namespace

std::unique_ptr<Experiment> fitOnAllRows(const Subject& subject,
                                         const probes::FindingProbes& probes) {
  return std::make_unique<FitOnAllRows>(subject, probes);
}

std::unique_ptr<Experiment> fitOnHeldOutRows(const Subject& subject,
                                             const probes::FindingProbes& probes) {
  return std::make_unique<FitOnHeldOutRows>(subject, probes);
}

} // namespace leakproof::confirm
