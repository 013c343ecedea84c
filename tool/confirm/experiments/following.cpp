#include "tool/confirm/experiments/following.h"

#include "runtime/confirm/tags.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace leakproof::confirm {
namespace {

/// Whole numbers and texts may be used as keys or positions, so they are tagged only as a last
/// resort.
Columns taggable(const Site& site) {
  for (const CellKind kind : {CellKind::Real, CellKind::Whole}) {
    Columns columns = site.features;
    for (std::size_t part = 0; part < columns.size(); ++part)
      std::erase_if(columns[part],
                    [&](std::size_t column) { return (*site.tables)[part].kinds[column] != kind; });
    if (!isEmpty(columns)) return columns;
  }
  return {};
}

std::optional<Descent> descentOf(const Table& training, const Table& heldOut,
                                 const Indices& columns, const Indices& order, double share) {
  Numbers values;
  for (const Table* side : {&training, &heldOut})
    for (std::size_t row = 0; row < side->rows; ++row)
      for (const std::size_t column : columns) values.push_back(side->at(row, column));
  const auto tags = readTags(values, order.size(), share);
  if (!tags) return std::nullopt;
  Descent descent;
  descent.training.resize(training.rows);
  descent.heldOut.resize(heldOut.rows);
  descent.isExact.resize(heldOut.rows);
  for (std::size_t i = 0; i < tags->size(); ++i) {
    const std::size_t row = i / columns.size();
    (row < training.rows ? descent.training[row] : descent.heldOut[row - training.rows])
        .insert(order[(*tags)[i].row]);
    if (row >= training.rows) descent.isExact[row - training.rows] = (*tags)[i].isExact;
  }
  return descent;
}

/// The rows of `site` that the held-out side has verbatim. None unless that leaves no doubt.
Indices rowsByContent(const Subject& subject, const Site& site) {
  const Site side = subject.siteOf(subject.probes().heldOutCut);
  const Table all = site.gather(subject.control(), site.features);
  const Table heldOut = side.gather(subject.control(), side.features);
  std::map<std::string_view, std::ptrdiff_t> unmatched;
  for (std::size_t row = 0; row < heldOut.rows; ++row) ++unmatched[heldOut.bytesOf(row)];
  Indices rows;
  for (std::size_t row = 0; row < all.rows; ++row)
    if (const auto found = unmatched.find(all.bytesOf(row)); found != unmatched.end()) {
      --found->second;
      rows.push_back(row);
    }
  const bool isExact =
      std::ranges::all_of(unmatched, [](const auto& each) { return each.second == 0; });
  return isExact && rows.size() == subject.heldOutCount() ? rows : Indices();
}

/// Whether rows with the same label were scored against the same truth.
bool agree(const Indices& rows, const Numbers& labels, const Numbers& truths) {
  std::map<double, double> truthOf;
  for (std::size_t i = 0; i < rows.size(); ++i)
    if (!std::isnan(labels[rows[i]]) &&
        !isSame(truthOf.try_emplace(labels[rows[i]], truths[i]).first->second, truths[i]))
      return false;
  return true;
}

bool shareAColumn(const Table& first, const Table& second) {
  for (std::size_t a = 0; a < first.columns(); ++a) {
    const Numbers values = first.column(a);
    if (first.rows != second.rows || 4 * distinct(values).size() < first.rows) continue;
    for (std::size_t b = 0; b < second.columns(); ++b)
      if (risesAlike(values, second.column(b))) return true;
  }
  return false;
}

} // namespace

Indices relatedTo(const Sources& other, const Sources& side) {
  std::set<std::size_t> all;
  for (const auto& sources : other) all.insert(sources.begin(), sources.end());
  Indices rows = upTo(side.size());
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::none_of(side[row], [&](std::size_t each) { return all.contains(each); });
  });
  return rows;
}

bool accountsFor(const Descent& descent, std::size_t rows) {
  std::set<std::size_t> all;
  for (const Sources* side : {&descent.training, &descent.heldOut})
    for (const auto& sources : *side) all.insert(sources.begin(), sources.end());
  return 20 * all.size() >= 19 * rows;
}

std::optional<Descent> followTags(const Subject& subject, const Site& site, const Site& training,
                                  const Site& heldOut, bool areCopied, bool areWindows) {
  const Columns columns = site ? taggable(site) : Columns();
  if (!training || !heldOut || isEmpty(columns)) return std::nullopt;

  Indices order = upTo(site.rows);
  const Numbers classes = site.classes();
  const bool isSeries = subject.probes().isSeries || areWindows;
  if (areCopied && !isSeries && !classes.empty())
    std::ranges::sort(order, {}, [&](std::size_t row) {
      return std::pair(std::isnan(classes[row]) ? 0 : classes[row], row);
    });
  Table tags = site.gather(subject.control(), columns);
  for (std::size_t i = 0; i < site.rows; ++i)
    for (std::size_t column = 0; column < tags.columns(); ++column)
      tags.at(order[i], column) = tagFor(i);
  Orders orders;
  site.write(orders, columns, order, tags);
  orders.record(training.probe()).record(heldOut.probe()).stopOnceRecorded();
  Records records;
  try {
    records = subject.trials().run(orders);
  } catch (const Unmeasurable&) {
    return std::nullopt;
  }

  // Labels that changed show that the split depends on the features.
  for (const Site* side : {&training, &heldOut})
    if (!isSeries && !areCopied &&
        !isSame(side->gather(records, side->labels).cells,
                side->gather(subject.control(), side->labels).cells))
      return std::nullopt;
  const Table first = training.gather(records, training.features);
  const Table second = heldOut.gather(records, heldOut.features);
  if (first.rows == 0 || second.rows == 0) return std::nullopt;
  const Indices shared = upTo(std::min(first.columns(), second.columns()));
  const double share = areCopied ? 0.3 : 1;
  if (isSeries && areCopied)
    if (auto descent = descentOf(first, second, shared, order, share)) return descent;
  if (areWindows) return std::nullopt;
  for (const std::size_t column : shared)
    if (auto descent = descentOf(first, second, {column}, order, share)) return descent;
  return std::nullopt;
}

Round roundOf(const Subject& subject, const Records& records, std::size_t round) {
  const std::vector<Run> runs = subject.rawRuns(records);
  if (runs.empty()) return {};
  if (round == heldOutRounds) return pooled(subject.heldOutPart(runs[0]));
  return round < runs[0].size() ? runs[0][round] : Round();
}

Indices sortedSet(const Indices& rows) {
  const std::set different(rows.begin(), rows.end());
  return {different.begin(), different.end()};
}

Indices rowsScoredIn(const Subject& subject, const Site& site, std::size_t round) {
  const Numbers labels = site.classes();
  const Numbers values = distinct(labels);
  const Numbers control = roundOf(subject, subject.control(), round).truth;
  const auto lost = [] {
    return Unmeasurable("the held-out rows could not be told from the training rows; copy each "
                        "side into a container of its own before training");
  };
  if (values.size() < 2 || !subject.keepsOrder()) throw lost();
  const auto rowWith = [&](double label) -> std::size_t {
    return std::ranges::find(labels, label) - labels.begin();
  };

  // The factor mixes the bits, so that both labels are common in every part of the data.
  const std::size_t bits = std::bit_width(site.rows);
  const auto codeOf = [&](std::size_t row) {
    const std::size_t mixed = (row * 0x9e3779b1) % (std::size_t{1} << bits);
    return mixed ^ (mixed >> (bits + 1) / 2);
  };
  std::vector<Numbers> truths(bits);
  subject.trials().forEach(bits, [&](std::size_t bit) {
    const std::array both{rowWith(values.front()), rowWith(values.back())};
    Indices sources;
    for (std::size_t row = 0; row < site.rows; ++row)
      sources.push_back(both[codeOf(row) >> bit & 1]);
    Orders orders;
    site.move(orders, site.labels, upTo(site.rows), sources);
    truths[bit] =
        roundOf(subject, subject.trials().run(subject.untilRound(orders, round)), round).truth;
    if (truths[bit].size() != control.size()) throw lost();
  });

  Numbers seen;
  for (const Numbers& each : truths) seen.insert(seen.end(), each.begin(), each.end());
  seen = distinct(std::move(seen));
  if (seen.size() < 2) throw lost();
  std::map<std::size_t, std::size_t> rowOf;
  for (std::size_t row = 0; row < site.rows; ++row) rowOf[codeOf(row)] = row;
  // The program may have recoded the two labels either way round.
  for (const bool isFlipped : {false, true}) {
    Indices rows;
    for (std::size_t i = 0; i < control.size(); ++i) {
      std::size_t code = 0;
      for (std::size_t bit = 0; bit < bits; ++bit)
        if ((2 * truths[bit][i] > seen.front() + seen.back()) != isFlipped)
          code |= std::size_t{1} << bit;
      if (rowOf.contains(code)) rows.push_back(rowOf[code]);
    }
    if (rows.size() == control.size() && 2 * sortedSet(rows).size() > rows.size() &&
        agree(rows, labels, control))
      return rows;
  }
  throw lost();
}

Indices heldOutRowsOf(const Subject& subject, const Site& site) {
  const std::size_t rounds = subject.heldOutRounds();
  if (site.rows == subject.heldOutCount()) return upTo(site.rows);
  if (Indices rows = rowsByContent(subject, site); !rows.empty()) return rows;
  const Site training = subject.siteOf(subject.probes().training);
  const Site heldOut = subject.siteOf(subject.probes().heldOut);
  if (const auto descent =
          rounds == 1 ? followTags(subject, site, training, heldOut, false) : std::nullopt) {
    std::set<std::size_t> rows;
    for (const auto& sources : descent->heldOut) rows.insert(sources.begin(), sources.end());
    if (rows.size() < site.rows) return {rows.begin(), rows.end()};
  }
  try {
    return sortedSet(rowsScoredIn(subject, site));
  } catch (const Unmeasurable&) {
    // The labels may be elsewhere, with the same rows in the same order. Those of the pool can be
    // changed without moving a split by class.
    for (const Site& other : {subject.siteOf(subject.probes().pool),
                              subject.siteOf(subject.probes().rows), subject.inputFile()})
      if (other.point != site.point && !isEmpty(other.labels) &&
          shareAColumn(site.gather(subject.control(), site.all),
                       other.gather(subject.control(), other.all)))
        try {
          return sortedSet(rowsScoredIn(subject, other));
        } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): the first reason is given
        }
    throw;
  }
}

} // namespace leakproof::confirm
