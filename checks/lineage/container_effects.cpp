// Effects on sequences, maps and their iterators.
#include "checks/lineage/columns.h"
#include "checks/lineage/copies.h"
#include "checks/lineage/effects.h"

namespace leakproof::lineage {
namespace {

using ir::Operator;

constexpr double mostAppendedItems = 4;

Operand size(const Use& use) { return {sizeOf(use.in, use[0], use.axis(1))}; }

Operand filled(const Use& use) {
  const Value cell = use.constant(1) == 1 ? use.value(0) : copied(use.d, use.value(0));
  const Term columns = use.has(2) ? dataOf(use.number(2)).term : anyTerm;
  return {use.d.containerOf(cell ? cell : use.in.anything(),
                            joinTerms(dataOf(use.number(1)).term, use.number(1) ? noTerm : anyTerm),
                            columns)};
}

Operand iota(const Use& use) {
  const Data& count = dataOf(use.number(0));
  Data numbers{.term = anyTerm};
  // The numbers up to a share of the rows pick only those.
  if (count.is(Data::Share) && Terms::isKnown(count.term) && !use.d.terms.constant(count.term))
    numbers.numbers = use.d.pickRange(use.d.number(0.0), &count, noTerm).numbers;
  return {use.d.containerOf(use.d.make(numbers), use.number(0) ? count.term : anyTerm)};
}

Operand shuffle(const Use& use) {
  use.d.trace.shuffles.insert(use.d.site());
  return {};
}

Value pointerTo(const Use& use, const Operand& container, Value position) {
  const Value whole = use.in.peek(container);
  // A text is its own first letter, and a pointer is where its block starts.
  if (!container.isView() && !isContainer(whole) && (hasData(whole) || dataOf(whole).hasTargets))
    return use.in.load(container);
  const Operand place = container.isPlace() ? container : use.in.allocate(use.in.load(container));
  return use.in.addressOf(use.in.index(place, position));
}

const Step* lastStep(Value pointer) {
  const auto& steps = orEmpty(dataOf(pointer).route).steps;
  return steps.empty() ? nullptr : &steps.back();
}

Operand range(const Use& use) {
  const Value first = use.value(0), last = use.value(1);
  const Step* start = lastStep(first);
  if (dataOf(first).is(Data::Stream)) return {use.d.containerOf(readFrom(use, first, true))};
  if (!start) return use.in.dereference(first);
  const Value from = start->position ? start->position : use.d.number(0.0);
  const Value count = lastStep(last)
                          ? use.d.combine(Operator::Subtract, lastStep(last)->position, from, false)
                          : last;
  const Value length = use.d.with(use.d.flatten(count), [&](Data& data) {
    if (lastStep(last)) data.flags = dataOf(lastStep(last)->position).flags;
  });
  // A stretch of a flat array that starts at a multiple is one row, and one of a row is columns.
  const bool isRow = from->major && !dataOf(length).is(Data::Share) && !dataOf(length).loops;
  return use.in.withRoute(use.in.dereference(first), [&](Route& route) {
    Step& step = route.steps.back();
    route.isView = true;
    if (isRow && isLeaf(use.in.peek(use.in.dereference(first)))) return;
    step.axes[0] = use.d.compose(step.axes[0], use.d.pickRange(from, length, step.lengths[0]));
    step.position = nullptr;
    step.lengths[0] = dataOf(length).term;
  });
}

void grow(const Use& use, const Operand& container, Value by) {
  use.in.modify(container, [&](Value old) {
    if (!isContainer(old)) return old;
    return use.d.with(old, [&](Data& data) {
      const bool isKnown = use.d.terms.constant(data.lengths[0]) && !data.loops;
      data.lengths[0] = isKnown ? use.d.terms.add(data.lengths[0], dataOf(by).term) : anyTerm;
    });
  });
}

/// The end of a container moves with every loop that is open.
Value endPosition(const Use& use) {
  return use.d.make(Data{.term = anyTerm, .loops = use.in.openLoops()});
}

void appendTo(const Use& use, const Operand& container, Value value) {
  const ir::Type& type =
      use.in.typeAt(use.in.modelCall().parts.empty() ? 0 : use.in.modelCall().parts[0].type);
  if (use.in.typeAt(type.element).kind == ir::TypeKind::Real) value = use.in.generated(value);
  const Value whole = use.in.peek(container);
  if (!container.isView() && !isContainer(whole) && hasData(whole) && isLeaf(value))
    return use.in.store(container, use.d.mix(whole, value));
  const auto length = use.d.terms.constant(dataOf(whole).lengths[0]);
  // A table may be written out with a call for each row.
  if (length == literalRows - 1 && !use.d.depth && isContainer(value) && !hasData(whole) &&
      !hasData(value) && type.kind == ir::TypeKind::Sequence && !value->hasTargets &&
      use.d.terms.constant(value->lengths[0]) > 0 && isLeaf(use.d.element(value)) &&
      !use.d.flatten(value)->is(Data::Random))
    return use.in.store(container, use.in.foreign(type));
  Operand place = use.in.index(container, endPosition(use));
  if (length && *length < mostAppendedItems && !isLeaf(value) && container.isPlace() &&
      !use.in.memory[*container.targets.begin()].elements)
    place.targets = use.in.index(container, use.d.number(*length), false).targets;
  for (const Id target : place.targets) use.in.memory[target].readAt = 0;
  use.in.store(place, appended(use.in, container, isLeaf(value) ? value : use.in.sifted(value)));
  grow(use, container, use.d.number(1.0));
}

/// A span in a container still refers to the cells that it may write.
Operand append(const Use& use) {
  const auto& parts = use.in.modelCall().parts;
  const ir::Type& element = use.in.typeAt(parts.empty() ? 0 : use.in.typeAt(parts[0].type).element);
  const bool refers = element.tag == "handle" && element.element &&
                      !use.in.typeAt(element.element).constant && use[1].isPlace();
  appendTo(use, use[0], refers ? use.in.addressOf(use[1], Data::Reference) : use.value(1));
  return {};
}

Operand appendEach(const Use& use) {
  for (const auto& [name, part] : fieldsOf(use.value(1)))
    appendTo(use, use[0], use.in.load(use.in.field(use[1], name)));
  return {};
}

Operand insert(const Use& use) {
  const Value more = use.axis(3) ? use.value(2) : appended(use.in, use[0], use.value(2));
  // Rows that come one at a time lie along the axis that they are added on.
  const Pick end{true, use.in.openLoops()};
  const bool isOne = std::ranges::any_of(cellsOf(use.d.flatten(more)), &Cell::loops);
  use.in.store(isOne ? narrowed(use.in, use[0], use.axis(3), end) : use.in.view(use[0]), more);
  grow(use, use[0], use.in.anything());
  return {};
}

void leave(const Use& use, int axis) {
  const Id rest = use.d.rowSets.narrow(
      0, {.kind = Selection::Rest, .isCut = true, .name = Hash()(&use.in.modelCall())});
  use.in.modify(use[0], [&](Value old) {
    if (!isContainer(old)) return old;
    const Value left =
        use.in.load(narrowed(use.in, {old}, axis, {.numbers = use.d.sets.of({rest})}));
    return use.d.with(left, [&](Data& data) {
      data.lengths[axis == 0] = old->lengths[axis == 0];
      data.loops |= use.in.innermostLoop();
    });
  });
}

Operand erase(const Use& use) {
  dropColumn(use.in, use[0], use.value(1), use.axis(3));
  // A header, or a last line that is empty, is no part of a split.
  if (use.constant(2) == 1 && !use.d.depth)
    grow(use, use[0], use.in.anything());
  else
    leave(use, use.axis(3));
  if (!use.in.memory[use[0].isPlace() ? *use[0].targets.begin() : 0].elements)
    use.in.modify(use[0], [&](Value rows) { return use.in.sifted(rows); });
  return {};
}

Operand resize(const Use& use) {
  const Value length = use.number(1);
  if (use.constant(1) == 0)
    return use.in.modify(use[0], [&](Value) { return use.d.containerOf(nullptr, length->term); }),
           Operand{};
  if (dataOf(length).is(Data::Share) || use.constant(1)) leave(use, use.axis(3));
  dropColumn(use.in, use[0], nullptr, use.axis(3));
  const Value filler = use.value(2);
  use.in.modify(use[0], [&](Value old) {
    return use.d.with(isContainer(old) ? old : use.d.containerOf(old), [&](Data& data) {
      data.lengths[use.axis(3) != 0] = length && !length->loops ? length->term : anyTerm;
      data.loops |= dataOf(length).loops;
      data.element =
          use.d.join(data.element,
                     use.in.typeAt(use.in.modelCall().parts[0].type).kind == ir::TypeKind::Sequence
                         ? filler
                         : use.d.flatten(filler));
    });
  });
  return {};
}

Operand entry(const Use& use) {
  const Value key = use.in.convert(use.value(1), {.kind = ir::TypeKind::Text});
  const auto& parts = use.in.modelCall().parts;
  const ir::Type& mapped = use.in.typeAt(parts.empty() ? 0 : use.in.typeAt(parts[0].type).element);
  const bool holdsTables =
      mapped.kind >= ir::TypeKind::Pointer || mapped.name.ends_with("::function");
  const Operand pair = use.in.index(use[0],
                                    use.d.with(key,
                                               [](Data& data) {
                                                 if (data.cells) data.flags |= Data::Dealt;
                                               }),
                                    !holdsTables);
  // The words of a document are of its row. A key that outlives the row is only a key.
  const bool isOfRow = use[0].isPlace() && use.in.isMadeInLoopOf(*use[0].targets.begin(), key);
  const Cells* words = isOfRow ? use.d.steering(key)->cells : nullptr;
  use.in.modify(use.in.field(pair, use.d.nameOf("0")), [&](Value old) {
    return use.d.join(old, use.d.with(key, [&](Data& data) { data.cells = words; }));
  });
  grow(use, use[0], use.in.anything());
  return pair;
}

Operand find(const Use& use) {
  const Value key = use.d.with(use.d.steering(use.value(1)), [&](Data& data) {
    data.term = anyTerm;
    data.flags = Data::Dealt;
    data.marks = columnsNamedBy(use.d, use.number(1));
    data.loops = dataOf(use.number(1)).loops;
  });
  return {pointerTo(use, use[0], key)};
}

Operand contains(const Use& use) {
  const Value key = use.d.join(use.d.steering(use.value(1)), use.d.searched(use.value(0)));
  return {use.d.with(key, [&](Data& data) {
    data.term = anyTerm;
    data.loops = dataOf(use.number(1)).loops;
    if (!data.cells) data.flags = Data::Cuts;
  })};
}

/// An element of a sorted column is a quantile, so the column becomes a statistic as well.
Operand sort(const Use& use) {
  const Operand elements = use.in.view(use[0]);
  const Value any = use.d.element(use.value(0));
  if (!dataOf(any).hasCells) return {};
  if (!isLeaf(any)) {
    if (std::ranges::none_of(cellsOf(use.d.flatten(any)), [](const Cell& cell) {
          return cell.loops || (cell.traits & Cell::Modelled);
        }))
      use.in.modify(elements, [&](Value rows) {
        return use.d.mapLeaves(
            rows, [](Data& leaf, unsigned) { leaf.flags |= leaf.cells ? Data::Sorted : 0; });
      });
    return {};
  }
  const Value quantile = use.d.reduce(any, allAxes);
  if (quantile->hasStatistics)
    for (const Id target : elements.targets) use.in.memory.write(target, quantile);
  return {};
}

Operand best(const Use& use) {
  const Value elements = use.d.element(use.in.load(range(use)));
  use.d.noteDecision(use.d.flatten(elements), use.d.flatten(elements));
  const Value chosen = use.d.mapLeaves(elements, [&](Data& leaf, unsigned) {
    if (leaf.cells) leaf = dataOf(use.d.reduce(use.d.make(leaf), allAxes));
  });
  const Operand place = use.in.allocate(nullptr);
  use.in.memory.write(*place.targets.begin(), use.d.containerOf(chosen));
  const Value position = use.d.with(use.d.steering(chosen), [&](Data& data) {
    data.term = anyTerm;
    data.statistics = use.d.sets.where(dataOf(use.d.flatten(chosen)).statistics, [&](Id id) {
      return use.d.trace.statistics[id].kind == Statistic::Summary;
    });
  });
  return {use.in.addressOf(use.in.index({nullptr, place.targets}, position))};
}

Operand regrown(const Use& use) {
  if (dataOf(use.value(0)).hasTargets) return {use.value(0)};
  return {pointerTo(use, {use.d.containerOf(use.in.anything())}, use.d.number(0.0))};
}

Operand inserter(const Use& use) {
  grow(use, use[0], use.in.anything());
  // Its position is that of the loop which the algorithm is about to open.
  return {use.in.addressOf(use.in.index(
      use[0], use.d.make(Data{.term = anyTerm, .loops = use.in.openLoops() << 1 | 1})))};
}

Operand allBut(const Use& use) {
  const Id others = use.d.cut(Hash()(&use.in.modelCall()));
  return {use.d.containerOf(use.d.make(Data{.term = anyTerm, .numbers = use.d.sets.of({others})}))};
}

/// Zeros from the start of an array of statistics are taken to fill it.
Operand clear(const Use& use) {
  const Operand first = use.in.dereference(use.value(0));
  const Step* step = lastStep(use.value(0));
  if (step && first.targets.size() == 1 && use.in.memory[*first.targets.begin()].parent &&
      use.d.terms.constant(dataOf(step->position).term) == 0)
    use.in.modify({nullptr, use.d.sets.of({use.in.memory[*first.targets.begin()].parent})},
                  [&](Value old) {
                    return use.d.mapLeaves(old, [](Data& leaf, unsigned) { leaf.statistics = {}; });
                  });
  use.in.store(first, use.in.anything());
  return {};
}

Operand unordered(const Use& use) {
  return {use.d.containerOf(use.d.learn(use.value(0), Statistic::Tally))};
}

constexpr Effect all[] = {
    {"size", size},
    {"cells", [](const Use& use) { return Operand{sizeOf(use.in, use[0], allAxes)}; }},
    {"blank", [](const Use& use) { return Operand{use.in.anything()}; }},
    {"filled", filled},
    {"iota", iota},
    {"permutation", [](const Use& use) { return shuffle(use), iota(use); }},
    {"begin", [](const Use& use) { return Operand{pointerTo(use, use[0], use.d.number(0.0))}; }},
    {"end",
     [](const Use& use) { return Operand{pointerTo(use, use[0], sizeOf(use.in, use[0], 0))}; }},
    {"range", range},
    {"inserter", inserter},
    {"append", append},
    {"add_key", [](const Use& use) { return appendTo(use, use[0], use.value(1)), Operand{}; }},
    {"append_each", appendEach},
    {"insert", insert},
    {"erase", erase},
    {"resize", resize},
    {"entry", entry},
    {"drop_key",
     [](const Use& use) { return dropColumn(use.in, use[0], use.value(1)), Operand{}; }},
    {"find", find},
    {"contains", contains},
    {"distinct", unordered},
    {"order_of", unordered},
    {"sort", sort},
    {"best", best},
    {"regrown", regrown},
    {"all_but", allBut},
    {"clear", clear},
    {"shuffle", shuffle},
};

} // namespace

Value sizeOf(Interpreter& in, const Operand& container, int axis) {
  Domain& d = in.d;
  const Value whole = in.peek(container);
  std::array<Term, 2> lengths{d.lengthOf(whole, 0), d.lengthOf(whole, 1)};
  if (container.isView()) {
    lengths = container.route->steps.back().lengths;
    if (container.route->isTransposed || container.route->dropped == 1)
      std::swap(lengths[0], lengths[1]);
  }
  if (axis == allAxes) axis = d.terms.constant(lengths[0]) == 1;
  Term length = axis < 2 ? lengths[axis] : anyTerm;
  // A length that a lost write may have changed decides no branch.
  if (!length || d.terms.constant(length) == 0) length = in.unknown()->term;
  const Value size = d.make(Data{
      .term = length, .loops = container.isView() ? 0 : dataOf(whole).loops * isContainer(whole)});
  const Id name = container.route ? container.route->name : 0;
  if (name && name != ~Id{} && axis == 0 && Terms::isKnown(length) && !d.terms.constant(length) &&
      !d.terms.has(length, Symbol::Count) && d.rowSets[name].evidence > Evidence::Hint)
    d.boundNames.try_emplace(length, d.rowSets[name].role, d.rowSets[name].variable);
  return size;
}

std::span<const Effect> containerEffects() { return all; }

} // namespace leakproof::lineage
