// Writing through an operand: what the branches around a write add to its value, and what it
// replaces.
#include "checks/lineage/columns.h"
#include "checks/lineage/copies.h"
#include "checks/lineage/interpreter.h"

#include <bit>

namespace leakproof::lineage {
namespace {

/// A row's number that is kept when its cell is less or greater than another, is a summary.
bool keepsExtreme(const Domain& d, Value number, const Guard& guard) {
  const ir::Operator test = d.trace.sites[guard.site].node->operation;
  const Cells& tested = cellsOf(guard.condition);
  return test >= ir::Operator::Less && test <= ir::Operator::GreaterEqual &&
         !dataOf(number).hasCells && d.terms.has(dataOf(number).term, Symbol::Counter) &&
         !d.has(guard.condition->statistics, Statistic::Model) &&
         std::ranges::count(tested, number->loops, &Cell::loops) &&
         std::ranges::all_of(tested, [&](const Cell& cell) {
           return (cell.traits & ~Cell::Wide) == Cell::Direct && !(cell.loops & ~number->loops);
         });
}

} // namespace

/// Whether the loops that are open write every element, as `mean[j] = 0` does.
bool Interpreter::covers(const Operand& place) {
  const Route& route = orEmpty(place.route);
  unsigned walked = 0;
  Mask loops = 0;
  for (const Step& step : route.steps) {
    const Symbol* counter = d.terms.symbol(dataOf(step.position).term);
    if (!counter || counter->kind != Symbol::Counter || d.terms.constant(counter->first) != 0 ||
        d.terms.sum(step.position->term).constant != 0 || step.position->is(Data::Share))
      return false;
    loops |= step.position->loops;
    ++walked;
  }
  const unsigned outermost = std::countr_zero(loops);
  return walked && walked >= memory[*place.targets.begin()].elements && outermost < loops_.size() &&
         loops_[outermost].guards == guards_.size() &&
         std::popcount(loops) == int(d.depth - outermost);
}

void Interpreter::noteWrite(const Operand& place, Value value, bool isUpdate) {
  if (!d.depth) return;
  const Data& all =
      dataOf(dataOf(value).hasCells || dataOf(value).hasStatistics ? d.flatten(value) : nullptr);
  Few<Id> taught;
  for (const Cell& cell : orEmpty(all.cells))
    if (cell.fold && (cell.traits & Cell::Modelled)) taught.push_back(cell.rows);
  for (const Id id : all.statistics)
    if (d.trace.statistics[id].kind == Statistic::Model)
      taught.push_back(d.trace.statistics[id].rows);
  for (const Id target : place.targets) {
    if (!isUpdate) {
      noteReset(target);
    } else if (!taught.empty()) {
      Weights& weights = d.trace.weights[target];
      if (!weights.update) weights.update = d.site();
      weights.updatedIn.insert(d.here.loop);
      weights.rows.insert(taught.begin(), taught.end());
      d.trace.weights.try_emplace(memory.arrayOf(target));
    }
  }
}

void Interpreter::noteReset(Id location) {
  if (d.depth) memory[location].resetIn = d.sets.with(memory[location].resetIn, d.here.loop);
}

bool Interpreter::isMadeInLoopOf(Id location, Value row) {
  const Set& declaredIn = memory[memory.locationOf(memory[location].object)].resetIn;
  return std::ranges::any_of(cellsOf(row), [&](const Cell& cell) {
    for (unsigned depth = std::countr_zero(cell.loops); depth < d.depth; ++depth)
      if (declaredIn.contains(loopAt(depth))) return true;
    return false;
  });
}

/// What a branch keeps is of the rows that it lets through: a flag that it sets deals them out in
/// turn, and a side that it fills may lack the others.
Value Interpreter::dealt(const Operand& place, Value value, const Guard& guard) {
  const Route& route = orEmpty(place.route);
  if (guard.numbers && isLeaf(value) && d.truthOf(value) && route.steps.empty())
    return d.with(value, [&](Data& flag) {
      flag.flags |= Data::Cuts;
      flag.loops = guard.loops;
    });
  if (guard.numbers || route.steps.empty() || !route.name || route.name == ~Id{} ||
      d.rowSets[route.name].evidence < Evidence::Name ||
      !dataOf(route.steps.front().position).loops)
    return value;
  return d.guarded(value, guard.openLoops, d.cut(guard.choice, false));
}

/// A count under tests of both a prediction and its row's truth is a cell of a confusion matrix.
Value Interpreter::counted(Value count) {
  Mask predictions = 0, truths = 0;
  for (const Guard& guard : ownGuards())
    for (const Cell& cell : cellsOf(guard.condition))
      (cell.traits & Cell::Modelled ? predictions : truths) |= cell.loops;
  if (!(predictions & truths)) return count;
  count = d.mapCells(count, [](Cell& cell) { cell.traits |= Cell::Compared; });
  d.note(Trace::Scored, count);
  return count;
}

/// Whether the write adds a row to something that outlives it: the place was read for this row.
bool Interpreter::accumulates(const Location& location, Value value, bool isCompound) const {
  // A code that rows only steer, and that is put in a list, is no count.
  if (!dataOf(value).hasCells || (location.elements && isLeaf(value) && !readsCells(value)))
    return isCompound;
  // A variable of a call that is made for each row does not outlive the row.
  if (const Frame& frame = frames_.back();
      location.object - frame.base < frame.function->variables.size() && !frame.modelCall &&
      !(value->allLoops >> frame.depth))
    return false;
  const Mask loops = value->allLoops & openLoops();
  return isCompound || (loops && location.readAt > loops_[std::countr_zero(loops)].iterationStart);
}

/// A number that is written under a test on a row's cells is of that row.
Value Interpreter::steered(const Location& location, Value value, Value condition, bool isUpdate) {
  if (!dataOf(condition).hasCells || dataOf(value).hasTargets) return value;
  if (!location.elements && keepsExtreme(d, value, guards_.back()))
    return d.with(value, [&](Data& data) {
      data.cells = d.mapCells(condition, [&](Cell& cell) { cell.fold = d.site(); })->cells;
    });
  // A row number that is listed by its row's class is still a row number.
  const bool isListed =
      location.elements && !isUpdate && dataOf(value).loops && !value->hasStatistics;
  return dataOf(value).hasCells || isListed ? value : d.join(value, d.steering(condition));
}

/// What counts choose, such as the commonest value, is made of them. In a row's gap it is a fit.
Value Interpreter::chosenByCounts(const Operand& place, Value value, Value condition) {
  Set counts = d.sets.unite(d.keyedTallies(value), d.keyedTallies(condition));
  if (counts.empty() || dataOf(value).hasTargets) return value;
  if (std::ranges::any_of(ownGuards(), readsCells, &Guard::condition) &&
      memory[*place.targets.begin()].elements && readsCells(d.reached(peek(place), place.route)))
    counts = d.asSummaries(counts);
  return d.with(value, [&](Data& data) {
    data.statistics = d.sets.unite(data.statistics, counts);
    if (d.has(counts, Statistic::Summary)) data.cells = nullptr;
  });
}

/// A summary that replaces a row's cell is of that row.
Value Interpreter::inPlaceOfCell(const Operand& place, Value value) {
  if (!d.has(dataOf(d.element(value)).statistics, Statistic::Summary) || value->hasCells ||
      !memory[*place.targets.begin()].elements)
    return value;
  const Value old = d.element(d.reached(peek(place), place.route));
  if (std::ranges::none_of(cellsOf(old), &Cell::isOwn) || d.has(old->statistics, Statistic::Model))
    return value;
  return d.join(d.element(value), d.steering(old));
}

/// Outliers are dropped by a test of each row against a summary, or of its scaled cells. A branch
/// with two arms, or a test of equality, only sorts rows, as by a label.
Value Interpreter::sifted(Value rows) {
  if (!dataOf(rows).hasCells) return rows;
  const Value all = d.flatten(rows);
  for (const Guard& guard : guards_)
    for (const Cell& tested : cellsOf(guard.condition)) {
      if (!(guard.isAlone || guard.lingers) || guard.isEqual || !tested.loops ||
          tested.fits.empty() || (tested.traits & Cell::Modelled) ||
          d.rowSets[tested.rows].role != Role::None)
        continue;
      for (const Cell& cell : cellsOf(all))
        if (cell.isOwn() && d.rowSets[cell.rows].role == Role::None &&
            d.rowSets[cell.rows].table == d.rowSets[tested.rows].table)
          rows = d.shaped(
              rows, d.sets.where(tested.fits, [&](Id id) { return !cell.fits.contains(id); }));
    }
  return rows;
}

/// Whether a function on the way here is named for a fit.
bool Interpreter::isInFit() {
  return std::ranges::any_of(frames_, [&](const Frame& frame) {
    return !frame.modelCall && meaningOfCall(frame.function->name).fits;
  });
}

/// Whether the update is strong: the target stands for one place, and the write is to that.
bool Interpreter::replaces(const Operand& place, Id target, Value value) {
  const Location& location = memory[target];
  // `for (Layer* each : layers) each->isTraining = false` sets the flag in all of them.
  if (location.kind == Location::Field && !location.elements && d.depth &&
      orEmpty(place.route).object.loops == innermostLoop() &&
      loops_.back().guards == guards_.size() && d.truthOf(value).has_value())
    return true;
  return isOneVariable(place) && !memory.object(location.object).isMany;
}

/// A text that is read or copied to the start of a buffer ends there, so the one before is gone.
void Interpreter::startText(const Operand& place) {
  if (place.targets.size() != 1 || !isAtStart(place)) return;
  const Id target = *place.targets.begin();
  if (memory[target].elements == 1 && !memory.object(memory[target].object).isMany)
    memory.write(target, anything());
}

void Interpreter::store(const Operand& place, Value value, bool isCompound) {
  if (!place.isPlace() || !isLive_) return;
  const Location& first = memory[*place.targets.begin()];
  const Guard* guard = ownGuards().empty() || guards_.back().lingers ? nullptr : &guards_.back();
  const bool isUpdate = accumulates(first, value, isCompound);
  // What one row's prediction leaves behind for the next is the model's.
  if (isUpdate && frames_.back().predictsRow) value = d.predicted(value, nullptr);
  if (guard && isLeaf(value)) {
    value = steered(first, value, guard->condition, isUpdate);
    if (!readsCells(value))
      value = isCompound ? counted(value) : chosenByCounts(place, value, guard->condition);
  }
  if (!isUpdate) {
    noteRewrite(*this, place, value);
    value = repeated(*this, place, value);
  }
  // Rows that pass a test are moved up to a running position.
  if (const auto& steps = orEmpty(place.route).steps;
      !isCompound && !steps.empty() && dataOf(steps.front().position).is(Data::Carried))
    value = sifted(value);
  value = inPlaceOfCell(place, value);
  if (!hasData(value)) blankColumn(*this, place);
  if (guard && !isCompound) value = dealt(place, value, *guard);
  // A count that is made anew for each word is a count by key.
  if (isUpdate && dataOf(value).cells && !readsCells(value) && isInFit())
    d.trace.keyedFolds.insert(d.site());
  value = d.placed(value, place.route, isUpdate);
  noteWrite(place, value, isUpdate);

  for (const Id target : place.targets) {
    if (replaces(place, target, value)) {
      memory.write(target, value);
      continue;
    }
    const Value old = memory.read(target);
    const bool isSingle = place.targets.size() == 1 && !memory.object(memory[target].object).isMany;
    if (isSingle && !isUpdate && !dataOf(old).hasTargets && covers(place))
      memory.write(target,
                   dataOf(old).hasCells && dataOf(value).hasCells ? d.widen(old, value) : value);
    else
      memory.write(target, d.widen(old, d.join(old, value)));
  }
}

void Interpreter::modify(const Operand& place, const std::function<Value(Value)>& change) {
  for (const Id target : place.targets) {
    const Value old = memory.read(target);
    const Value changed = change(old);
    if (!hasData(changed) && hasData(old)) noteReset(target);
    const bool isStrong = place.targets.size() == 1 && !memory[target].elements &&
                          !memory.object(memory[target].object).isMany;
    memory.write(target, isStrong ? changed : d.join(old, changed));
  }
}

} // namespace leakproof::lineage
