// A list that a test on the rows' cells fills is *thinned* there. Rows are copies when they come
// from such a list into a container that has all the rows from which it was made.
#include "checks/lineage/copies.h"

#include "checks/lineage/marks.h"

namespace leakproof::lineage {
namespace {

bool isOfRow(Value value, Mask loops) {
  return std::ranges::any_of(cellsOf(value), [&](const Cell& cell) { return cell.loops & loops; });
}

bool isRowNumber(Domain& d, Value value) {
  return value && isLeaf(value) && !value->hasStatistics && !value->hasTargets &&
         !d.terms.constant(value->term) && std::ranges::none_of(cellsOf(value), &Cell::isOwn);
}

/// Only rows that are yet to be split matter, and a model's own lists are left unmarked.
bool isUnsplit(Domain& d, Value rows) {
  const auto hasRole = [&](Id set) { return d.rowSets[set].evidence > Evidence::Hint; };
  return std::ranges::none_of(rows->numbers, hasRole) &&
         std::ranges::none_of(cellsOf(rows), [&](const Cell& cell) {
           return hasRole(cell.rows) || (cell.traits & Cell::Modelled);
         });
}

/// Lists that are filed by class have each some rows, and cannot be told apart.
bool isThinnerThan(Domain& d, Set added, Set held) {
  added = marksAmong(d, added, Statistic::Thinned);
  held = marksAmong(d, held, Statistic::Thinned);
  return added != held && d.sets.unite(added, held) == added &&
         std::ranges::none_of(held, [&](Id id) { return d.trace.statistics[id].isFiltered; });
}

bool repeats(Domain& d, Value added, Value held) {
  if (isRowNumber(d, added))
    return isRowNumber(d, held) && held->numbers.empty() && !held->is(Data::Random) &&
           isThinnerThan(d, added->marks, held->marks);
  for (const Cell& cell : cellsOf(added))
    for (const Cell& old : cellsOf(held))
      if (cell.isOwn() && old.isOwn() && !old.loops && d.rowSets.isWithin(cell.rows, old.rows) &&
          isThinnerThan(d, cell.fits, old.fits))
        return true;
  return false;
}

} // namespace

Value appended(Interpreter& in, const Operand& container, Value rows) {
  Domain& d = in.d;
  Value any = d.flatten(rows);
  if (!any || !container.isPlace() || any->hasTargets || !isUnsplit(d, any)) return rows;
  const Mask loops = any->allLoops;
  const auto& steps = orEmpty(container.route).steps;
  const bool isFiled =
      std::ranges::any_of(steps, [&](const Step& step) { return isOfRow(step.position, loops); });
  if (isFiled || std::ranges::any_of(in.guards(), [&](const Guard& guard) {
        return isOfRow(guard.condition, loops);
      })) {
    const Id thinned = markOf(d, Statistic::Thinned, d.site());
    d.trace.statistics[thinned].isFiltered = isFiled;
    any = d.flatten(rows = marked(d, rows, d.sets.of({thinned})));
  }
  // A new column has the rows of the others, and is no copy.
  const bool isColumn =
      in.modelCall().name != "insert" && in.modelCall().name != "splice" && !loops;
  if (!isColumn && !in.memory[*container.targets.begin()].elements &&
      repeats(d, any, d.flatten(d.element(in.peek(container)))))
    d.trace.copying.insert(d.site());
  if (!d.trace.copying.contains(d.site())) return rows;
  return marked(d, rows, d.sets.of({markOf(d, Statistic::Copied, d.site())}));
}

Value repeated(Interpreter& in, const Operand& place, Value row) {
  Domain& d = in.d;
  const auto& steps = orEmpty(place.route).steps;
  const Mask inner = in.innermostLoop();
  if (isLeaf(row) || steps.empty() || !(dataOf(steps.back().position).loops & inner) ||
      (row->allLoops & inner) || in.isGuardedInLoop() ||
      std::any_of(steps.begin(), steps.end() - 1,
                  [&](const Step& step) { return dataOf(step.position).loops & inner; }))
    return row;
  return copied(d, row);
}

Value copied(Domain& d, Value row) {
  const Value any = d.flatten(row);
  const auto isOneRow = [&](const Cell& cell) {
    return cell.isOwn() && !cell.layout && !d.rowSets.hasCut(0, cell.rows) &&
           d.rowSets[cell.rows].role == Role::None;
  };
  if (isLeaf(row) || std::ranges::none_of(cellsOf(any), isOneRow) || !isUnsplit(d, any)) return row;
  return marked(d, row, d.sets.of({markOf(d, Statistic::Copied, d.site())}));
}

void noteRewrite(Interpreter& in, const Operand& place, Value value) {
  Domain& d = in.d;
  if (!d.depth || !in.memory[*place.targets.begin()].elements) return;
  const auto [entry, isNew] = d.trace.rewrites.try_emplace(d.site(), true);
  if (!entry->second) return;
  const Value old = d.flatten(d.reached(in.peek(place), place.route));
  const auto isThere = [&](const Cell& cell) {
    return std::ranges::any_of(cellsOf(old), [&](const Cell& row) {
      return (row.loops & cell.loops) && row.rows == cell.rows;
    });
  };
  const auto isAtEnd = [&](const Step& step) {
    return isOfRow(old, dataOf(step.position).loops) && !step.position->is(Data::Random) &&
           !d.terms.has(step.position->term, Symbol::Counter);
  };
  const auto& steps = orEmpty(place.route).steps;
  entry->second = isOfRow(old, in.openLoops()) && isUnsplit(d, old) &&
                  (steps.empty() || !isAtEnd(steps.front())) &&
                  std::ranges::all_of(cellsOf(d.flatten(value)), [&](const Cell& cell) {
                    return !cell.isOwn() || isThere(cell);
                  });
}

Value withHistoryOf(Domain& d, Value rows, const Route& route) {
  for (const Step& step : route.steps)
    for (const Statistic::Kind kind : {Statistic::Thinned, Statistic::Copied})
      rows = marked(d, rows, marksAmong(d, dataOf(step.position).marks, kind));
  return rows;
}

Id copiesBefore(const Survey& survey, const Sides& sides, const std::vector<Sides>& all) {
  const RowSets& sets = survey.sets;
  const bool onlyTunes =
      sets[sides.heldOut].role != Role::Test && std::ranges::any_of(all, [&](const Sides& other) {
        return sets[other.heldOut].role == Role::Test;
      });
  // A split by the rows' own cells, as by a patient, keeps copies together.
  const Id cut = survey.cutOf(sides.heldOut, sides.training);
  if (onlyTunes || (!sides.areFolds() && !(cut && sets.selectionOf(cut).isCut))) return 0;
  const auto reaches = [&](Id side, Id mark) {
    return survey.firstAct(side, {Trace::Used, Trace::Learned, Trace::Predicted, Trace::Folded},
                           mark);
  };
  for (Id id = 1; id < survey.trace.statistics.size(); ++id)
    if (const Statistic& mark = survey.trace.statistics[id];
        mark.kind == Statistic::Copied && reaches(sides.training, id) && reaches(sides.heldOut, id))
      return mark.site;
  return 0;
}

} // namespace leakproof::lineage
