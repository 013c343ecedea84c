#include "tool/confirm/experiments/influence.h"

#include "tool/confirm/experiments/changes.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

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
constexpr std::size_t mostSingleColumns = 8;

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
  /// The shortest file may be all that trains.
  std::size_t rowsOfShortest = SIZE_MAX;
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
  // The files take turns, so that the first few trials have rows of either side.
  std::multimap<std::size_t, std::pair<const DataFile*, std::size_t>> byTurn;
  for (const DataFile& file : files) {
    lever.rows += file.rows();
    lever.rowsOfShortest = std::min(lever.rowsOfShortest, file.rows());
    // A program may take the first row for a header, miss the last, and drop those with gaps.
    Indices rows = upTo(beyond.empty() ? 0 : file.rows());
    std::erase_if(rows, [&](std::size_t row) {
      return row == 0 || row + 1 == file.rows() || std::ranges::any_of(beyond, [&](auto& each) {
               return std::isnan(file.number(row, each.first));
             });
    });
    for (std::size_t turn = 0; const std::size_t row : sampleOf(rows, sampledRows, random))
      byTurn.emplace(turn++, std::pair(&file, row));
    if (rows.empty()) return {};
  }
  const auto places = llvm::to_vector(llvm::make_second_range(byTurn));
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

/// The outer columns are tried apart, as either may be the label or name the rows. Then some others
/// are, as one may hold codes that the program cannot take past their range.
std::vector<Lever> leversIn(const DataFiles& files, const Indices& labels,
                            std::size_t singleColumns, Random random) {
  if (files.empty() || files[0].isSource()) return {};
  const std::size_t width = std::ranges::min(files, {}, &DataFile::columns).columns();
  std::vector<Lever> levers;
  std::vector<Indices> choices{allBut({0, width - 1}, width), {0}, {width - 1}};
  for (std::size_t column = 1; width > 3 && column < std::min(width - 1, singleColumns); ++column)
    choices.push_back({column});
  for (Indices& columns : choices) {
    std::erase_if(columns, [&](std::size_t each) { return std::ranges::count(labels, each); });
    levers.push_back(leverIn(files, columns, random));
  }
  return levers;
}

/// The cells of one table that have changed with every row so far.
class Watch {
public:
  /// What differs between two runs on the same data shows nothing.
  Watch(int probe, std::size_t part, const Records& first, const Records& second)
      : probe_(probe), part_(part), old_(&first.tables(probe)[part]) {
    const Table* again = tableIn(second);
    if (again) cells_ = upTo(old_->cells.size());
    std::erase_if(cells_, [&](std::size_t cell) { return differs(*again, cell); });
  }

  void narrow(const Records& changed) {
    const Table* fresh = tableIn(changed);
    std::erase_if(cells_, [&](std::size_t cell) { return !fresh || !differs(*fresh, cell); });
  }

  bool isMovedBy(const Records& changed) const {
    const Table* fresh = tableIn(changed);
    return !cells_.empty() && (!fresh || std::ranges::any_of(cells_, [&](std::size_t cell) {
      return differs(*fresh, cell);
    }));
  }

  std::size_t count() const { return cells_.size(); }

  /// Whether a column with many rows, such as the label, shows that they kept their places.
  bool keepsPlaces(const Records& changed, std::size_t size) const {
    const Table &old = *old_, *fresh = tableIn(changed);
    if (!fresh) return false;
    for (std::size_t column = 0; column < old.columns() && old.rows >= size; ++column)
      if (const Numbers values = old.column(column);
          isSame(values, fresh->column(column)) && distinct(values).size() > 1)
        return true;
    // Some tables have a sample in each column.
    for (std::size_t row = 0; row < old.rows && old.rows < size && old.columns() >= size; ++row)
      if (const auto values = old.row(row);
          isSame(values, fresh->row(row)) && distinct({values.begin(), values.end()}).size() > 1)
        return true;
    return false;
  }

private:
  /// Null if it has another shape there.
  const Table* tableIn(const Records& records) const {
    const Tables& all = records.tables(probe_);
    const bool isAlike = part_ < all.size() && all[part_].rows == old_->rows &&
                         all[part_].columns() == old_->columns();
    return isAlike ? &all[part_] : nullptr;
  }
  bool differs(const Table& fresh, std::size_t cell) const {
    return !isSame(old_->cells[cell], fresh.cells[cell]);
  }

  int probe_;
  std::size_t part_;
  const Table* old_;
  Indices cells_;
};
using Watches = std::vector<Watch>;

std::size_t cellsOf(const Watches& watches) {
  std::size_t sum = 0;
  for (const Watch& each : watches) sum += each.count();
  return sum;
}

/// All that training is handed, and all that the scoring is.
class Handed {
public:
  /// `before` and `after` are of the flagged statement.
  Handed(Watches training, const Watches& scoring, Watches before, Watches after)
      : training_(std::move(training)), scoring_(scoring), common_(scoring),
        before_(std::move(before)), after_(std::move(after)) {}

  void add(const Records& changed) {
    const auto isMoved = [&](const Watch& each) { return each.isMovedBy(changed); };
    if (std::ranges::any_of(training_, isMoved)) {
      ++trained_;
    } else if (std::ranges::any_of(scoring_, isMoved)) {
      ++heldOut_;
      for (Watches* watches : {&common_, &before_, &after_})
        for (Watch& each : *watches) each.narrow(changed);
    }
  }

  /// Whether it is the flagged statement that spreads a held-out row's change.
  bool spreadsAtTheFit() const { return cellsOf(before_) == 0 && cellsOf(after_) > 0; }

  /// Empty unless rows that training ignores change the same cells of what is scored. The training
  /// rows show that the probe there does see features.
  std::string finding() const {
    if (std::min(trained_, heldOut_) < fewestRows || cellsOf(common_) < fewestCells) return {};
    return fmt::format("{} rows that training never sees were changed one at a time. Each changed "
                       "the same {} cells of the rows that are scored.",
                       heldOut_, cellsOf(common_));
  }

private:
  Watches training_, scoring_, common_, before_, after_;
  std::size_t trained_ = 0, heldOut_ = 0;
};

/// For a model that holds both sides: a table of training's, and one of the scoring's. If each side
/// has a fit of its own, each table follows the rows that the other ignores.
class Pairing {
public:
  Pairing(const Watch& training, const Watch& scoring)
      : training_{&training, training}, scoring_{&scoring, scoring} {}

  void add(const Records& changed) {
    const bool isTrained = training_.steady->isMovedBy(changed);
    const bool isScored = scoring_.steady->isMovedBy(changed);
    isShared_ |= isTrained && isScored;
    if (isTrained == isScored) return;
    Side& side = isTrained ? training_ : scoring_;
    ++side.rows;
    side.common.narrow(changed);
  }

  /// A table with a few statistics that are only printed has fewer than `cells`.
  bool showsTwoFits(std::size_t cells) const {
    return !isShared_ && std::min(training_.rows, scoring_.rows) >= fewestRows &&
           std::min(training_.common.count(), scoring_.common.count()) >= cells;
  }
  bool isOpen(std::size_t cells) const {
    return !isShared_ && std::min(training_.common.count(), scoring_.common.count()) >= cells;
  }
  std::size_t heldOutRows() const { return scoring_.rows; }
  std::size_t scoredCells() const { return scoring_.common.count(); }

private:
  struct Side {
    const Watch* steady;
    Watch common;
    std::size_t rows = 0;
  };
  Side training_, scoring_;
  bool isShared_ = false;
};

class Influence {
public:
  /// What comes after the first answer of probe `score`, unless that is 0, is not watched.
  Influence(Trials& trials, const probes::FindingProbes& probes, int score)
      : trials_(trials), probes_(probes) {
    std::vector<int> all = probes.watches;
    all.insert(all.end(), probes.scoringWatches.begin(), probes.scoringWatches.end());
    all.insert(all.end(), {probes.watchBefore, probes.watchAfter});
    Orders everywhere;
    for (const int probe : all) everywhere.record(probe);
    if (score) everywhere.stopAfter(score, 1);
    first_ = trials.run(everywhere.followHeap().stopOnceRecorded());
    for (const int probe : all)
      if (!first_.tables(probe).empty()) recorded_.push_back(probe);
    if (recorded_.empty()) throw Unmeasurable("no probe could read what training is handed");
    second_ = runWith({});
  }

  /// Empty unless every row changes the same cells.
  std::string pull(const Lever& lever) const {
    const std::size_t size = std::max(fewestCells, std::min(lever.rows / 4, lever.rowsOfShortest));
    Watches training = watchesOf(probes_.watches, size);
    Watches before = watchesOf({probes_.watchBefore}), after = watchesOf({probes_.watchAfter});
    for (std::size_t done = 0; done < lever.count && !training.empty();) {
      std::vector<Records> batch(std::min<std::size_t>(done < 4 ? 2 : 8, lever.count - done));
      trials_.forEach(batch.size(),
                      [&](std::size_t i) { batch[i] = runWith(lever.change(done + i)); });
      done += batch.size();
      for (const Records& changed : batch) {
        for (Watches* watches : {&before, &after, &training})
          for (Watch& each : *watches) each.narrow(changed);
        const auto keepsPlaces = [&](const Watch& each) { return each.keepsPlaces(changed, size); };
        if (std::ranges::none_of(training, keepsPlaces)) return {};
      }
      if (std::ranges::max(training, {}, &Watch::count).count() < fewestCells) return {};
    }
    // Beside another leak, it must be seen that the flagged statement spreads the change.
    if (lever.count == 0 || training.empty() ||
        !(lever.isAtTheFit || probes_.isAlone || cellsOf(after) > cellsOf(before)))
      return {};
    return fmt::format(
        "Each of {} rows from all over the data was changed on its own, {}. Every one "
        "changed the same {} cells of the rows that the model is handed, which a fit "
        "on the training rows alone would not do.",
        lever.count, lever.isAtTheFit ? "at this fit's input" : "in the file",
        std::ranges::max(training, {}, &Watch::count).count());
  }

  /// Empty unless several rows that training ignores change the same cells of what is scored.
  std::string pullOnTest(const Lever& lever) const {
    const std::size_t cells = std::max(2 * fewestCells, lever.rows / 20);
    const Watches training = watchesOf(probes_.watches, cells);
    const Watches scoring = watchesOf(probes_.scoringWatches, cells);
    std::vector<Pairing> pairings;
    for (const Watch& first : training)
      for (const Watch& second : scoring)
        if (probes_.isAlone) pairings.emplace_back(first, second);
    std::vector<Handed> wholes;
    for (const int first : probes_.watches)
      for (const int second : probes_.scoringWatches)
        wholes.emplace_back(watchesOf({first}), watchesOf({second}),
                            watchesOf({probes_.watchBefore}), watchesOf({probes_.watchAfter}));
    if (!probes_.isAlone && cellsOf(watchesOf({probes_.watchAfter})) == 0) return {};
    for (std::size_t i = 0; i < lever.count && !wholes.empty(); ++i) {
      const Records changed = runWith(lever.change(i));
      for (Handed& each : wholes) {
        each.add(changed);
        if (std::string seen = each.finding();
            !seen.empty() && (probes_.isAlone || each.spreadsAtTheFit()))
          return seen;
      }
      for (Pairing& each : pairings) each.add(changed);
      std::erase_if(pairings, [&](const Pairing& each) { return !each.isOpen(cells); });
      for (const Pairing& each : pairings)
        if (each.showsTwoFits(cells))
          return fmt::format("{} rows of one side were changed one at a time. Each changed the "
                             "same {} cells of that side and none of the other, so each side has "
                             "a fit of its own.",
                             each.heldOutRows(), each.scoredCells());
    }
    return {};
  }

private:
  /// Of the tables that have at least so many cells.
  Watches watchesOf(const std::vector<int>& probes, std::size_t size = 0) const {
    Watches all;
    for (const int probe : probes)
      for (std::size_t part = 0; part < first_.tables(probe).size(); ++part)
        if (first_.tables(probe)[part].cells.size() >= size)
          all.emplace_back(probe, part, first_, second_);
    return all;
  }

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
                                   Inputs& inputs, const std::optional<Scorer>& scorer,
                                   bool isOnTest) {
  const Random random = subject.random(Stream::Change, 0);
  // Every row of a training file rightly reaches training, so the other side's must be changed too.
  const DataFiles files = probes.areSidesLoadedApart ? inputs.filesOfAnySide() : inputs.files();
  std::vector<Lever> levers =
      leversIn(files, inputs.labels(), isOnTest ? 0 : mostSingleColumns, random);
  // A fit on the held-out rows has no training rows at its input.
  if (const Site site = subject.siteOf(probes.before); site && !isOnTest)
    levers.insert(levers.begin(), leverAt(subject, site));
  if (levers.empty())
    throw Unmeasurable("no probe could reach the rows that this fit reads, and the program was not "
                       "seen to read a text table; name it with --data");
  const Influence influence(subject.trials(), probes, isOnTest ? 0 : subject.probes().score);
  std::string problem =
      "the rows that were changed did not all show in what training is handed, and "
      "it is not known which of them are held out";
  const auto pullEach = [&](const std::vector<Lever>& some) {
    for (const Lever& lever : some) try {
        if (std::string seen = isOnTest ? influence.pullOnTest(lever) : influence.pull(lever);
            !seen.empty())
          return seen;
      } catch (const Unmeasurable& reason) {
        if (&lever == levers.data()) problem = reason.what();
      }
    return std::string();
  };
  std::string seen = pullEach(levers);
  // Finding these costs a whole training.
  if (const DataSet* labels = seen.empty() && scorer ? inputs.labelFiles(*scorer) : nullptr) {
    DataFiles features = files;
    if (std::erase_if(features, [&](const DataFile& each) {
          return std::ranges::count(labels->files(), each.path(), &DataFile::path) > 0;
        }))
      seen = pullEach(leversIn(features, {}, isOnTest ? 0 : mostSingleColumns, random));
    if (seen.empty() && scorer->metric > Metric::Auc && scorer->metric != Metric::Other)
      seen = pullEach({leverIn(labels->files(), upTo(labels->files()[0].columns()), random)});
  }
  if (seen.empty()) throw Unmeasurable(problem);
  return seen;
}

} // namespace leakproof::confirm
