#include "tool/confirm/experiments/changes.h"

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {
namespace {

/// Enough to upset a model for good, and well within single precision.
constexpr double farSteps = 1e4;

/// The value with this place by frequency, from 0, or the rarest.
double commonest(const Numbers& values, std::size_t place) {
  std::map<double, std::ptrdiff_t> counts;
  for (const double value : values)
    if (!std::isnan(value)) ++counts[value];
  std::vector<std::pair<std::ptrdiff_t, double>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [value, count] : counts) ranked.emplace_back(-count, value);
  std::ranges::sort(ranked);
  return ranked.empty() ? NAN : ranked[std::min(place, ranked.size() - 1)].second;
}

Orders rearrangedBetween(const Subject& subject, const Site& site, const Site& other,
                         std::size_t trial) {
  const auto both = [&](Columns Site::* columns) {
    return stacked(site.gather(subject.control(), site.*columns),
                   other.gather(subject.control(), other.*columns));
  };
  const Table features = both(&Site::features), labels = both(&Site::labels);
  // A text cannot be carried to another table. Labels stay as they are unless they are quantities.
  if (!other || features.rows == 0 || labels.rows == 0 ||
      std::ranges::count(features.kinds, CellKind::Text))
    throw Unmeasurable(
        "the held-out rows are loaded apart and could not be exchanged with training "
        "rows, so there is only one split to measure it on");
  Numbers classes = site.classes();
  std::ranges::copy(other.classes(), std::back_inserter(classes));
  const Indices sources = dealt(subject, classes, trial);
  Orders orders;
  for (const Site* each : {&site, &other}) {
    const auto own = std::span(sources).subspan(each == &site ? 0 : site.rows, each->rows);
    each->write(orders, each->features, upTo(each->rows), rowsOf(features, own));
    each->write(orders, each->labels, upTo(each->rows), rowsOf(labels, own));
  }
  return orders;
}

/// The series starts at another reading, and goes on from its end to its old start.
Orders turned(const Subject& subject, const Site& site, std::size_t trial) {
  if (site.rows <= subject.heldOutCount())
    throw Unmeasurable("no place was found that has the whole series, so there is only one split "
                       "to measure it on");
  Indices sources = upTo(site.rows);
  const auto start = subject.random(Stream::Rearrange, trial).below(site.rows - 1) + 1;
  std::ranges::rotate(sources, sources.begin() + static_cast<std::ptrdiff_t>(start));
  Orders orders;
  site.move(orders, site.all, upTo(site.rows), sources);
  return orders;
}

} // namespace

std::optional<Orders> pushed(const Subject& subject, const Site& site, const Indices& rows,
                             Push push, bool withLabels) {
  Random random = subject.random(Stream::Change, static_cast<std::size_t>(push));
  const Columns& columns = withLabels ? site.all : site.features;
  if (isEmpty(columns)) return std::nullopt;
  const Table control = site.gather(subject.control(), columns);
  const Indices sources = othersOf(rows, upTo(site.rows), site.classes(), random);
  const CellKind kind = push == Push::WholeNumbers ? CellKind::Whole : CellKind::Real;
  Table changed = control;
  bool pushedAny = push == Push::Up;
  for (std::size_t part = 0, next = 0; part < columns.size(); ++part)
    for (const std::size_t own : columns[part]) {
      const std::size_t column = next++;
      const Numbers values = distinct(control.column(column));
      const bool isClass = std::ranges::count(site.labels[part], own) &&
                           subject.scoring().task() != Task::Regression;
      const bool isPushed = control.kinds[column] == kind && !isClass && !values.empty();
      // A commonest value gives way only if all the rows vote for another.
      const bool votes = !isPushed && !isClass && control.kinds[column] != CellKind::Real &&
                         (push == Push::Down || push == Push::Far);
      const double vote = votes ? commonest(control.column(column), push == Push::Down ? 1 : 2) : 0;
      pushedAny |= isPushed || votes;
      // Neighbours stay neighbours if all columns are squeezed alike.
      const double reach = push == Push::Far    ? farSteps
                           : push == Push::Down ? std::pow(100, random.uniform())
                                                : 1;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        double& cell = changed.at(rows[i], column) = votes ? vote : control.at(sources[i], column);
        if (!isPushed) continue;
        const double step = reach * (values.back() - values.front() + 1) * (1 + random.uniform());
        cell = push == Push::Down     ? values.front() - step
               : push == Push::Middle ? values[values.size() / 2]
                                      : values.back() + step;
      }
    }
  if (!pushedAny) return std::nullopt;
  Orders orders;
  site.write(orders, columns, rows, changed);
  return orders;
}

Indices dealt(const Subject& subject, const Numbers& classes, std::size_t trial) {
  std::map<double, Indices> groups;
  for (std::size_t row = 0; row < classes.size(); ++row)
    if (!std::isnan(classes[row]))
      groups[subject.scoring().task() == Task::Regression ? 0 : classes[row]].push_back(row);
  Random random = subject.random(Stream::Rearrange, trial);
  Indices sources = upTo(classes.size());
  for (const auto& [label, places] : groups) {
    Indices rows = places;
    random.shuffle(rows);
    for (std::size_t i = 0; i < rows.size(); ++i) sources[places[i]] = rows[i];
  }
  return sources;
}

Orders rearranged(const Subject& subject, std::size_t trial) {
  const Site loaded = subject.siteOf(subject.probes().rows);
  return rearranged(subject, loaded ? loaded : subject.inputFile(), trial);
}

Orders rearranged(const Subject& subject, const Site& site, std::size_t trial) {
  if (subject.probes().isSeries) return turned(subject, site, trial);
  if (!site || isEmpty(site.labels) || isEmpty(site.features))
    throw Unmeasurable("no place was found that has both the features and the labels of all rows");
  // A small table may also be drawn up to a larger one.
  if (std::max(site.rows, subject.siteOf(subject.probes().otherRows)
                              ? 0
                              : subject.siteOf(subject.probes().pool).rows) <=
      subject.heldOutCount()) {
    const bool isAsLoaded = site.point == &subject.probes().rows;
    return rearrangedBetween(
        subject, withoutNames(site),
        isAsLoaded ? withoutNames(subject.siteOf(subject.probes().otherRows)) : Site(), trial);
  }
  Orders orders;
  site.move(orders, site.all, upTo(site.rows), dealt(subject, site.classes(), trial));
  return orders;
}

Indices standInsFor(const Subject& subject, std::size_t count, Indices rows, std::size_t trial) {
  subject.random(Stream::Close, trial).shuffle(rows);
  for (std::size_t i = 0; rows.size() < count; ++i) rows.push_back(rows[i]);
  rows.resize(count);
  return rows;
}

Indices alikeOf(const Subject& subject, const Indices& rows, const Indices& among,
                const Numbers& classes, Random& random) {
  std::map<double, Indices> byClass;
  for (const std::size_t row : among)
    if (subject.scoring().task() != Task::Regression && !std::isnan(classes[row]))
      byClass[classes[row]].push_back(row);
  Indices sources;
  for (const std::size_t row : rows) {
    const auto alike = byClass.find(classes[row]);
    const Indices& pool = alike == byClass.end() ? among : alike->second;
    sources.push_back(pool[random.below(pool.size())]);
  }
  return sources;
}

Table stacked(Table first, const Table& second) {
  if (first.columns() == 0 || first.columns() != second.columns()) return {};
  first.cells.insert(first.cells.end(), second.cells.begin(), second.cells.end());
  first.rows += second.rows;
  return first;
}

Table rowsOf(const Table& table, std::span<const std::size_t> rows) {
  Table part{rows.size(), table.kinds};
  for (const std::size_t row : rows)
    std::ranges::copy(table.row(row), std::back_inserter(part.cells));
  return part;
}

} // namespace leakproof::confirm
