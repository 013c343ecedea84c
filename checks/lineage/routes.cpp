// Which rows a position picks, and along which axis a container keeps the rows that it is given.
#include "checks/lineage/columns.h"
#include "checks/lineage/copies.h"
#include "checks/lineage/domain.h"

#include <bit>

namespace leakproof::lineage {
namespace {

constexpr std::size_t mostNumberSets = 4;

/// A position that changes with a row's own cells is a key: many rows share it.
Mask loopsOf(Value position) {
  Mask loops = dataOf(position).loops;
  for (const Cell& cell : cellsOf(position))
    if ((cell.traits & Cell::Direct) || position->is(Data::Dealt)) loops &= ~cell.loops;
  return loops;
}

/// What is left after an erasure may be all rows but a header, or all of them less a column.
bool isUncut(const RowSets& sets, Id rows) {
  return sets[rows].role == Role::None && std::ranges::none_of(sets.chain(rows), [&](Id step) {
           return sets.selectionOf(step).isCut && sets.selectionOf(step).kind != Selection::Rest;
         });
}

/// The summaries that chose a position on the way, as a search for the largest cell does.
Set searchesOn(Domain& d, const Route& route) {
  Set all;
  for (const Step& step : route.steps)
    if (const Data& position = dataOf(step.position); !position.loops && !position.cells)
      all = d.sets.unite(all, position.statistics);
  return d.sets.where(all,
                      [&](Id id) { return d.trace.statistics[id].kind == Statistic::Summary; });
}

bool isOneRow(const Cells& cells) {
  return !cells.empty() && std::ranges::all_of(cells, [](const Cell& cell) {
    return (cell.traits & Cell::Direct) && !cell.loops && !cell.layout;
  });
}

unsigned turned(const Route& route, unsigned axis) {
  axis -= std::popcount(route.dropped & ((1U << axis) - 1));
  return route.isTransposed && axis < 2 ? 1 - axis : axis;
}

} // namespace

Id Domain::cut(std::uint64_t name, bool isCertain) {
  return rowSets.narrow(0, {.kind = Selection::Other, .isCut = isCertain, .name = name});
}

/// Many sets of row numbers are widened to some part of the rows of each role.
Set Domain::widened(Set numbers) {
  if (numbers.size() <= mostNumberSets) return numbers;
  Set::Items few;
  for (const Id each : numbers)
    few.push_back(rowSets.pick(
        cut(0), rowSets[each].named ? naming(rowSets[each].role, rowSets[each].evidence, "") : 0));
  return sets.of(few);
}

Set Domain::picked(Set numbers, Set by) {
  numbers = widened(numbers);
  by = widened(by);
  if (numbers.empty() || by.empty()) return sets.unite(numbers, by);
  Set::Items all;
  for (const Id first : numbers)
    for (const Id second : by) all.push_back(rowSets.pick(first, second));
  return widened(sets.of(all));
}

Pick Domain::compose(const Pick& first, const Pick& second) {
  if (first.isOne) return first;
  return {second.isOne, second.loops, picked(first.numbers, second.numbers)};
}

Set Domain::rangeOf(Term first, Term last, Term length, bool isShare) {
  const auto isNear = [&](Term a, Term b) {
    const auto difference = terms.constant(terms.add(a, b, -1));
    return difference && std::abs(*difference) <= 1;
  };
  const bool isHead = isNear(first, terms.of(0.0));
  const Symbol* end = terms.symbol(last);
  if (isHead &&
      (isNear(last, length) || (end && end->kind == Symbol::Count && isNear(last, terms.of(*end)))))
    return {};
  Id rows = rowSets.narrow(0, {.isCut = !isHead || isShare || shares_.contains(last),
                               .first = isHead ? terms.of(0.0) : first,
                               .last = last});
  const auto hint = [&](Term bound) {
    const auto named = boundNames.find(bound);
    return named == boundNames.end() ? decltype(named->second){} : named->second;
  };
  auto [role, variable] = hint(terms.add(last, first, -1));
  if (role == Role::None && hint(first).first == Role::Train) role = Role::Test;
  if (role != Role::None)
    rows =
        rowSets.narrow(rows, {.kind = Selection::Name, .role = role, .evidence = Evidence::Hint});
  return sets.of({rows});
}

Term Domain::lengthOf(Value container, unsigned axis) {
  if (axis < 2 && Terms::isKnown(dataOf(container).lengths[axis])) return container->lengths[axis];
  if (!dataOf(container).hasCells) return anyTerm;
  const auto [entry, isNew] = lengths_.try_emplace({container, axis});
  if (!isNew) return entry->second;
  Few<Id, 4> identity{axis, container->height};
  bool isWhole = true;
  for (const Cell& cell : cellsOf(flatten(container))) {
    identity.push_back(cell.rows);
    isWhole &= rowSets[cell.rows].role == Role::None;
    for (const Id step : rowSets.chain(cell.rows)) isWhole &= !rowSets.selectionOf(step).isCut;
  }
  return entry->second = terms.of({isWhole ? Symbol::Count : Symbol::Unknown, Hash()(identity)});
}

Pick Domain::pickRange(Value first, Value count, Term length) {
  if (terms.constant(dataOf(count).term) == 1) return pickAt(first, length);
  const Term start = dataOf(first).term;
  if (!Terms::isKnown(start)) return {.numbers = sets.of({cut(Hash()(here.node))})};
  return {.numbers = rangeOf(start, terms.add(start, dataOf(count).term), length,
                             dataOf(count).is(Data::Share))};
}

Pick Domain::pickAt(Value position, Term length) {
  const Data& data = dataOf(position);
  Pick pick{true, loopsOf(position), data.numbers};
  if (!pick.loops) return pick;
  if (const auto known = picks_.find({position, length}); known != picks_.end())
    return known->second;
  const Symbol* counter = nullptr;
  double factor = 0;
  for (const auto& [id, times] : terms.sum(data.term).parts)
    if (const Symbol& symbol = terms.symbolAt(id);
        symbol.kind == Symbol::Counter && (!counter || symbol.name > counter->name)) {
      counter = &symbol;
      factor = times;
    }
  Set own;
  if (counter) {
    const Term offset = terms.add(data.term, terms.of(*counter), -factor);
    const Term first = terms.add(offset, factor > 0 ? counter->first : counter->second, factor);
    const Term last = terms.add(offset, factor > 0 ? counter->second : counter->first, factor);
    own = rangeOf(first, last, length, data.is(Data::Share));
  } else if (data.is(Data::Random) && !data.is(Data::Dealt)) {
    own = sets.of({cut(1)});
  } else if (data.is(Data::Random) || (terms.countsFrom(data.term, 0))) {
    own = sets.of({cut(data.term)});
  }
  pick.numbers = picked(own, pick.numbers);
  return picks_[{position, length}] = pick;
}

/// In a flat array, the part of a position that was multiplied is on axis 0, and the rest on
/// axis 1.
Pick Domain::pickAlong(const Step& step, unsigned axis, bool isFlat, const Pick& object) {
  if (!step.position) return step.axes[axis];
  const Data& at = *step.position;
  if (at.is(Data::Stale) && (axis == 0 || !isFlat))
    return compose(step.axes[axis], {true, object.loops, picked(at.numbers, object.numbers)});
  // A counter that runs up to a stride, and stands alone, is a column of the first row.
  if (const Symbol* counter = terms.symbol(at.term);
      isFlat && !step.isWhole && axis == 0 && counter && counter->kind == Symbol::Counter &&
      strides_.contains({counter->second, step.lengths[0]}))
    return compose(step.axes[axis], {true});
  if (!isFlat || step.isWhole || !at.major)
    return compose(step.axes[axis], pickAt(step.position, step.lengths[axis == 1]));

  Data part = at;
  part.major = 0;
  part.loops = axis == 0 ? at.major : at.loops & ~at.major;
  Set offset;
  for (const auto& [id, factor] : terms.sum(at.term).parts) {
    const Symbol& symbol = terms.symbolAt(id);
    if (symbol.kind == Symbol::Stride) strides_.emplace(symbol.second, step.lengths[0]);
    if (symbol.kind == Symbol::Stride && axis == 0) part.term = symbol.first;
    if (symbol.kind == Symbol::Stride && axis != 0)
      part.term = terms.add(part.term, terms.of(symbol), -factor);
    if (symbol.kind == Symbol::Product && axis == 0) offset = sets.of({cut(terms.of(symbol))});
  }
  Pick pick = pickAt(make(part), noTerm);
  pick.numbers = picked(offset, pick.numbers);
  return compose(step.axes[axis], pick);
}

void Domain::reachCell(Cell cell, unsigned level, const Route& route, Cells& found) {
  const auto take = [&](const Pick& pick, std::uint16_t layout) {
    Cell taken = cell;
    taken.layout = pick.isOne ? 0 : layout;
    // A buffer that this iteration filled holds this iteration's row.
    if (cell.loops) return found.push_back(taken);
    if (pick.isOne) taken.loops = pick.loops;
    if (pick.numbers.empty() || (cell.traits & Cell::Modelled)) return found.push_back(taken);
    for (const Id numbers : widened(pick.numbers)) {
      taken.rows = rowSets.pick(cell.rows, numbers);
      found.push_back(taken);
    }
  };
  if (!cell.layout) return found.push_back(cell);
  if (cell.layout & Cell::pooled) take({true, route.object.loops, route.object.numbers}, 0);
  for (unsigned bits = cell.layout & ~Cell::pooled; bits; bits &= bits - 1) {
    const unsigned height = std::countr_zero(bits) / Cell::axes;
    const unsigned axis = std::countr_zero(bits) % Cell::axes;
    if (height < level) {
      take({}, Cell::along(height, axis));
    } else if (height - level >= route.steps.size()) {
      take({true, route.object.loops, route.object.numbers}, 0);
    } else {
      const Step& step = route.steps[route.steps.size() - 1 - (height - level)];
      take(pickAlong(step, axis, height == 0, route.object),
           Cell::along(height, height == level ? turned(route, axis) : axis));
    }
  }
}

Value Domain::reached(Value value, const Route* way) {
  if (!way || !value) return way && way->isView ? containerOf(nullptr) : value;
  if (const auto known = reached_.find({value, way}); known != reached_.end()) return known->second;
  const Route& route = *way;
  // The innermost choice says which element it is.
  Pick chosen = route.object;
  Value key = nullptr;
  for (const Step& step : route.steps) {
    key = join(key, steering(step.position));
    Pick pick = pickAlong(step, 0, false, route.object);
    if (!step.position && !pick.loops && pick.numbers.empty()) pick = step.axes[1];
    if (pick.loops) chosen.loops = pick.loops;
    if (pick.loops || !pick.isOne) chosen.numbers = pick.numbers;
  }
  const Set search = searchesOn(*this, route);
  const bool isOneLeaf = isLeaf(value) && !route.isView;
  Value result = mapLeaves(value, [&](Data& leaf, unsigned level) {
    Cells cells;
    for (const Cell& cell : orEmpty(leaf.cells)) reachCell(cell, level, route, cells);
    // One row that a search or a place in an order chose, stands for all that were compared.
    if ((!search.empty() || leaf.is(Data::Sorted)) && isOneRow(cells)) {
      const Set order = leaf.is(Data::Sorted) ? reduce(make(leaf), allAxes)->statistics : search;
      leaf = {.term = anyTerm, .statistics = sets.unite(leaf.statistics, order)};
      return;
    }
    if (std::ranges::any_of(cells, &Cell::loops)) leaf.flags &= ~Data::Sorted;
    if (isOneLeaf && leaf.targets.empty())
      cells.insert(cells.end(), cellsOf(key).begin(), cellsOf(key).end());
    leaf.cells = make(cells);
    if (!leaf.targets.empty()) {
      Route inner = orEmpty(leaf.route);
      if (chosen.loops) inner.object.loops = chosen.loops;
      inner.object.numbers = picked(inner.object.numbers, chosen.numbers);
      leaf.route = make(inner);
    } else if (level == 0 && (chosen.loops || route.isView)) {
      if (chosen.loops) {
        leaf.loops = chosen.loops;
        leaf.major = 0;
        leaf.flags = (leaf.flags & ~(Data::Carried | Data::Share)) | Data::Dealt;
        if (!route.steps.empty() || Terms::isKnown(leaf.term) == false) leaf.term = anyTerm;
      }
      if (!leaf.cells && leaf.statistics.empty())
        leaf.numbers = picked(leaf.numbers, chosen.numbers);
    }
  });
  result = withHistoryOf(*this, columnsAlong(*this, result, route), route);
  if (route.isView) {
    const auto lengths = route.steps.back().lengths;
    result = containerOf(result, lengths[route.isTransposed], lengths[!route.isTransposed]);
  }
  return reached_[{value, way}] = named(result, route.name);
}

/// The outermost choice that changes with the cell's row is where its rows run.
std::uint16_t Domain::layoutFor(const Cell& cell, unsigned level, const Route& route) {
  if (route.object.loops & cell.loops) return Cell::pooled;
  for (std::size_t i = 0; i < route.steps.size(); ++i) {
    const unsigned height = level + route.steps.size() - 1 - i;
    for (unsigned axis = 0; axis < Cell::axes; ++axis)
      if (pickAlong(route.steps[i], axis, height == 0, route.object).loops & cell.loops)
        return Cell::along(height, axis);
  }
  return 0;
}

Value Domain::placed(Value value, const Route* way, bool isUpdate) {
  const Route& route = orEmpty(way);
  if (route.isView) {
    // A vector is turned to fit a row or a column.
    const auto& axes = route.steps.back().axes;
    const int first = axes[0].isOne ? 1 : axes[1].isOne ? 0 : turned(route, 0);
    const int second = axes[0].isOne || axes[1].isOne ? first : 1 - first;
    value = element(moveAxes(value, {first, second, 2}));
  }
  const auto withName = [&](Value rows) { return named(rows, route.name, route.steps.size()); };
  if (!dataOf(value).hasCells || (!way && !isUpdate)) return withName(value);
  if (const auto known = placed_.find({value, way}); known != placed_.end() && !isUpdate)
    return known->second;
  const Value result = mapLeaves(value, [&](Data& leaf, unsigned level) {
    Cells cells = orEmpty(leaf.cells);
    bool isInTable = false;
    for (Cell& cell : cells) {
      // A list that an inner loop starts for each column keeps its rows.
      const bool isColumn = cell.layout && level > 0 && leaf.loops > cell.loops;
      const std::uint16_t layout = cell.loops && !isColumn ? layoutFor(cell, level, route) : 0;
      if (layout) {
        cell.layout = layout;
        cell.fold = 0;
        // Rows that are not yet cut, and that no model has seen, were compared to encode them.
        if (!(cell.traits & Cell::Modelled) && isUncut(rowSets, cell.rows))
          cell.traits &= ~Cell::Compared;
      } else if (isUpdate && cell.loops) {
        cell.fold = site();
        if (!route.steps.empty()) trace.keyedFolds.insert(cell.fold);
      }
      isInTable |= cell.layout && !cell.fold;
    }
    leaf.cells = make(cells);
    // A summary that is kept in a row's place fills a gap, clamps or encodes.
    if (!isInTable || !has(leaf.statistics, Statistic::Summary)) return;
    cells = cellsOf(shaped(make(Data{.cells = leaf.cells}), leaf.statistics));
    for (Cell& cell : cells) cell.traits |= Cell::Direct;
    leaf.cells = make(cells);
    leaf.statistics = sets.where(
        leaf.statistics, [&](Id id) { return trace.statistics[id].kind != Statistic::Summary; });
  });
  return isUpdate ? withName(result) : placed_[{value, way}] = withName(result);
}

Value Domain::guarded(Value value, Mask loops, Id numbers) {
  if (!(dataOf(value).allLoops & loops)) return value;
  const Set by = sets.of({numbers});
  return mapLeaves(value, [&](Data& leaf, unsigned) {
    Cells cells = orEmpty(leaf.cells);
    for (Cell& cell : cells)
      if ((cell.loops & loops) && !(cell.traits & Cell::Modelled))
        cell.rows = rowSets.pick(cell.rows, numbers);
    leaf.cells = make(cells);
    if (Route route = orEmpty(leaf.route); route.object.loops & loops) {
      route.object.numbers = picked(route.object.numbers, by);
      leaf.route = make(route);
    } else if ((leaf.loops & loops) && !leaf.cells && leaf.targets.empty()) {
      leaf.numbers = picked(leaf.numbers, by);
    }
  });
}

Value Domain::moveAxes(Value value, std::array<int, Cell::axes> to) {
  return mapCells(value, [&](Cell& cell) {
    const unsigned before = cell.layout;
    cell.layout &= ~((1 << Cell::axes) - 1);
    for (unsigned axis = 0; axis < Cell::axes; ++axis)
      if (before & Cell::along(0, axis)) cell.layout |= Cell::along(0, to[axis]);
  });
}

} // namespace leakproof::lineage
