#include "tool/confirm/experiments/influence.h"

#include "tool/confirm/experiments/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {
namespace {

/// If a tenth of the rows are held out, so many miss them all about once in a thousand times.
constexpr std::size_t sampledRows = 64;
/// A row's own cells, and those of a few copies of it, change whatever is fitted.
constexpr std::size_t fewestCells = 4;
/// So many rows have no cell of their own in common.
constexpr std::size_t fewestRows = 4;

struct Change {
  Files files;
  Orders orders;
};

/// One way to change single rows. `change` takes a number below `count`.
struct Lever {
  std::size_t count = 0;
  /// Of the whole data.
  std::size_t rows = 0;
  bool isAtTheFit = false;
  std::function<Change(std::size_t)> change;
};

/// The first and the last, since a split by position holds out one end, and others at random.
Indices sampleOf(Indices rows, std::size_t count, Random random) {
  if (rows.size() <= count) return rows;
  const Indices ends{rows.back(), rows.front()};
  rows = {rows.begin() + 1, rows.end() - 1};
  random.shuffle(rows);
  rows.insert(rows.begin(), ends.begin(), ends.end());
  rows.resize(count);
  return rows;
}

Lever leverAt(const Subject& subject, const Site& site) {
  const Indices rows = sampleOf(upTo(site.rows), sampledRows, subject.random(Stream::Change, 0));
  return {rows.size(), site.rows, true, [&subject, site, rows](std::size_t i) {
            std::optional<Orders> orders = pushed(subject, site, {rows[i]}, Push::Up, false);
            if (!orders) throw Unmeasurable("the fit's rows have no numbers to change");
            return Change{{}, std::move(*orders)};
          }};
}

/// Puts the row past the largest value in those of `columns` that hold quantities.
Lever leverIn(const DataFiles& files, const Indices& columns, Random random) {
  std::map<std::size_t, double> beyond;
  for (const std::size_t column : columns) {
    Numbers values;
    for (const DataFile& file : files)
      for (std::size_t row = 0; row < file.rows(); ++row)
        values.push_back(file.number(row, column));
    values = distinct(std::move(values));
    if (values.size() > 2) beyond[column] = 2 * values.back() - values.front();
  }
  Lever lever;
  std::vector<std::pair<const DataFile*, std::size_t>> places;
  for (const DataFile& file : files) {
    lever.rows += file.rows();
    // A program may drop the rows that have gaps.
    Indices rows = upTo(beyond.empty() ? 0 : file.rows());
    std::erase_if(rows, [&](std::size_t row) {
      return std::ranges::any_of(
          beyond, [&](auto& each) { return std::isnan(file.number(row, each.first)); });
    });
    for (const std::size_t row : sampleOf(rows, sampledRows, random))
      places.emplace_back(&file, row);
    if (rows.empty()) return {};
  }
  lever.count = places.size();
  lever.change = [=](std::size_t i) {
    const auto [file, row] = places[i];
    std::vector<CellChange> cells;
    cells.reserve(beyond.size());
    for (const auto& [column, value] : beyond) cells.push_back({row, column, file->spell(value)});
    return Change{{{file->path(), file->with(std::move(cells))}}};
  };
  return lever;
}

/// The outer columns are tried apart, as either may be the label or name the rows.
std::vector<Lever> leversIn(Inputs& inputs, Random random) {
  const DataFiles& files = inputs.files();
  if (files.empty()) return {};
  const std::size_t width = std::ranges::min(files, {}, &DataFile::columns).columns();
  const Indices labels = inputs.labels();
  std::vector<Lever> levers;
  for (Indices columns : {allBut({0, width - 1}, width), Indices{0}, Indices{width - 1}}) {
    std::erase_if(columns, [&](std::size_t each) { return std::ranges::count(labels, each); });
    levers.push_back(leverIn(files, columns, random));
  }
  return levers;
}

/// The cells of one probe's tables that have changed with every row so far.
class Watch {
public:
  /// What differs between two runs on the same data shows nothing.
  Watch(int probe, const Records& first, const Records& second)
      : probe_(probe), old_(&first.tables(probe)) {
    if (!isAlike(second)) return;
    for (std::size_t part = 0; part < old_->size(); ++part) {
      Indices& cells = cells_.emplace_back(upTo((*old_)[part].cells.size()));
      std::erase_if(cells, [&](std::size_t cell) { return differs(second, part, cell); });
    }
  }

  void narrow(const Records& changed) {
    if (!isAlike(changed)) cells_.clear();
    for (std::size_t part = 0; part < cells_.size(); ++part)
      std::erase_if(cells_[part], [&](std::size_t cell) { return !differs(changed, part, cell); });
  }

  bool isMovedBy(const Records& changed) const {
    Watch steady = *this;
    steady.narrow(changed);
    return !isAlike(changed) || steady.count() > 0;
  }

  /// In the tables that have at least so many cells.
  std::size_t count(std::size_t size = 0) const {
    std::size_t sum = 0;
    for (std::size_t part = 0; part < cells_.size(); ++part)
      if ((*old_)[part].cells.size() >= size) sum += cells_[part].size();
    return sum;
  }

  /// Whether a column with many rows, such as the label, shows that they kept their places.
  bool keepsPlaces(const Records& changed, std::size_t size) const {
    for (std::size_t part = 0; part < old_->size() && isAlike(changed); ++part) {
      const Table &old = (*old_)[part], &fresh = changed.tables(probe_)[part];
      for (std::size_t column = 0; column < old.columns() && old.rows >= size; ++column)
        if (const Numbers values = old.column(column);
            isSame(values, fresh.column(column)) && distinct(values).size() > 1)
          return true;
      // Some tables have a sample in each column.
      for (std::size_t row = 0; row < old.rows && old.rows < size && old.columns() >= size; ++row)
        if (const auto values = old.row(row);
            isSame(values, fresh.row(row)) && distinct({values.begin(), values.end()}).size() > 1)
          return true;
    }
    return false;
  }

private:
  bool isAlike(const Records& records) const {
    return std::ranges::equal(*old_, records.tables(probe_), [](const Table& a, const Table& b) {
      return a.rows == b.rows && a.columns() == b.columns();
    });
  }
  bool differs(const Records& records, std::size_t part, std::size_t cell) const {
    return !isSame((*old_)[part].cells[cell], records.tables(probe_)[part].cells[cell]);
  }

  int probe_;
  const Tables* old_;
  std::vector<Indices> cells_;
};

class Influence {
public:
  Influence(Trials& trials, const probes::FindingProbes& probes)
      : trials_(trials), probes_(probes) {
    std::vector<int> all = probes.watches;
    all.insert(all.end(), probes.scoringWatches.begin(), probes.scoringWatches.end());
    all.insert(all.end(), {probes.watchBefore, probes.watchAfter});
    Orders everywhere;
    for (const int probe : all) everywhere.record(probe);
    first_ = trials.run(everywhere.followHeap().stopOnceRecorded());
    for (const int probe : all)
      if (!first_.tables(probe).empty()) recorded_.push_back(probe);
    if (recorded_.empty()) throw Unmeasurable("no probe could read what training is handed");
    second_ = runWith({});
  }

  /// Empty unless every row changes the same cells.
  std::string pull(const Lever& lever) const {
    const std::size_t size = std::max(fewestCells, lever.rows / 4);
    std::vector<Watch> training;
    for (const int probe : probes_.watches) training.emplace_back(probe, first_, second_);
    Watch before(probes_.watchBefore, first_, second_), after(probes_.watchAfter, first_, second_);
    for (std::size_t done = 0; done < lever.count && !training.empty();) {
      std::vector<Records> batch(std::min<std::size_t>(done < 4 ? 2 : 8, lever.count - done));
      trials_.forEach(batch.size(),
                      [&](std::size_t i) { batch[i] = runWith(lever.change(done + i)); });
      done += batch.size();
      for (const Records& changed : batch) {
        before.narrow(changed);
        after.narrow(changed);
        for (Watch& each : training) each.narrow(changed);
        const auto keepsPlaces = [&](const Watch& each) { return each.keepsPlaces(changed, size); };
        if (std::ranges::none_of(training, keepsPlaces)) return {};
      }
      if (std::ranges::none_of(training,
                               [&](auto& each) { return each.count(size) >= fewestCells; }))
        return {};
    }
    // Beside another leak, it must be seen that the flagged statement spreads the change.
    if (lever.count == 0 ||
        !(lever.isAtTheFit || probes_.isAlone || after.count() > before.count()))
      return {};
    const auto countOf = [&](const Watch& each) { return each.count(size); };
    return fmt::format(
        "Each of {} rows from all over the data was changed on its own, {}. Every one "
        "changed the same {} cells of the rows that the model is handed, which a fit "
        "on the training rows alone would not do.",
        lever.count, lever.isAtTheFit ? "at this fit's input" : "in the file",
        countOf(std::ranges::max(training, {}, countOf)));
  }

  /// Empty unless several rows that training ignores change the same cells of what is scored.
  std::string pullOnTest(const Lever& lever) const {
    struct Pairing {
      Watch training, scoring, common = scoring;
      std::size_t trained = 0, heldOut = 0;
    };
    std::vector<Pairing> pairings;
    for (const int training : probes_.watches)
      for (const int scoring : probes_.scoringWatches)
        pairings.push_back({{training, first_, second_}, {scoring, first_, second_}});
    for (std::size_t i = 0; i < lever.count && probes_.isAlone; ++i) {
      const Records changed = runWith(lever.change(i));
      for (Pairing& each : pairings) {
        if (each.training.isMovedBy(changed)) {
          ++each.trained;
        } else if (each.scoring.isMovedBy(changed)) {
          ++each.heldOut;
          each.common.narrow(changed);
        }
        // The training rows show that the probe there does see features.
        if (std::min(each.trained, each.heldOut) >= fewestRows &&
            each.common.count() >= fewestCells)
          return fmt::format("{} rows that training never sees were changed one at a time. Each "
                             "changed the same {} cells of the rows that are scored.",
                             each.heldOut, each.common.count());
      }
    }
    return {};
  }

private:
  Records runWith(Change change) const {
    for (const int probe : recorded_) change.orders.record(probe);
    return trials_.runOn(change.files, change.orders.followHeap().stopOnceRecorded()).records;
  }

  Trials& trials_;
  const probes::FindingProbes& probes_;
  std::vector<int> recorded_;
  Records first_, second_;
};

} // namespace

std::string testInfluenceOfEachRow(const Subject& subject, const probes::FindingProbes& probes,
                                   Inputs& inputs, bool isOnTest) {
  std::vector<Lever> levers = leversIn(inputs, subject.random(Stream::Change, 0));
  // A fit on the held-out rows has no training rows at its input.
  if (const Site site = subject.siteOf(probes.before); site && !isOnTest)
    levers.insert(levers.begin(), leverAt(subject, site));
  if (levers.empty())
    throw Unmeasurable("no probe could reach the rows that this fit reads, and the program was not "
                       "seen to read a text table; name it with --data");
  const Influence influence(subject.trials(), probes);
  std::string problem =
      "the rows that were changed did not all show in what training is handed, and "
      "it is not known which of them are held out";
  for (const Lever& lever : levers) try {
      if (std::string seen = isOnTest ? influence.pullOnTest(lever) : influence.pull(lever);
          !seen.empty())
        return seen;
    } catch (const Unmeasurable& reason) {
      if (&lever == levers.data()) problem = reason.what();
    }
  throw Unmeasurable(problem);
}

} // namespace leakproof::confirm
