#include "checks/flow/interpret/interpreter.h"
#include "checks/flow/interpret/loops.h"
#include "checks/flow/primitives/primitives.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace leakproof::flow {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;
using ir::TypeKind;

constexpr unsigned deepestNesting = 2500;
/// A table of literals with this many rows is data.
constexpr std::size_t shortestTable = 6;

bool isLiteral(const Node& node) {
  if (node.op == Op::Number) return true;
  const bool wraps = node.op == Op::Convert || node.op == Op::Unary || node.op == Op::List;
  return wraps && !node.parts.empty() && std::ranges::all_of(node.parts, isLiteral);
}

bool isSameVariable(const Node& a, const Node& b) {
  return a.op == b.op && a.index == b.index && a.name == b.name &&
         (a.op == Op::Local || a.op == Op::Global || a.op == Op::Field);
}

/// Whether the assignment is a step of a hand-written random number generator: the variable is
/// mixed with its own shifted bits, or multiplied by a large constant.
bool scrambles(const Node& assignment) {
  constexpr double smallestMultiplier = 16807;
  const auto bare = [](const Node* node) {
    while (node->op == Op::Convert) node = node->parts.data();
    return node;
  };
  const auto search = [&](const auto& self, const Node& node, bool isMixed) -> bool {
    if (node.op != Op::Binary && node.op != Op::Convert) return false;
    if (node.op == Op::Binary)
      for (const int side : {0, 1}) {
        const Node& other = *bare(&node.parts[1 - side]);
        if (!isSameVariable(*bare(&node.parts[side]), assignment.parts[0])) continue;
        if (node.operation == Operator::Multiply && other.op == Op::Number &&
            other.number >= smallestMultiplier)
          return true;
        if (isMixed && side == 0 &&
            (node.operation == Operator::ShiftLeft || node.operation == Operator::ShiftRight))
          return true;
      }
    return std::ranges::any_of(node.parts, [&](const Node& part) {
      return self(self, part, isMixed || node.operation == Operator::Bits);
    });
  };
  return search(search, assignment.parts[1], assignment.operation == Operator::Bits);
}

bool isOnlyChance(Deps deps) {
  return std::ranges::all_of(
      deps.cells(), [](const Cell& cell) { return trace().sources[cell.source].isGenerated; });
}

/// A letter at a fixed place is a column of its own.
ValuePtr letterOf(ValuePtr text, double place) {
  constexpr double firstLetterColumn = 5e5;
  std::vector<Cell> cells(text->deps.cells().begin(), text->deps.cells().end());
  for (Cell& cell : cells) {
    cell.column = cell.column + (firstLetterColumn + place);
    cell.isLine = false;
  }
  return scalar(cells.size() == 1 ? datumOf(cells[0]) : Formula(), text->deps.withCells(cells));
}

} // namespace

SiteId Interpreter::at(const Node& node) {
  const Frame& here = frames_.back();
  const auto [entry, isNew] =
      sites_.try_emplace(hashOf(here.caller, &node, here.round), trace().sites.size());
  if (isNew)
    trace().sites.push_back(
        {here.caller, here.unit, here.function, &node, here.modelCall != nullptr});
  allocations_ = 0;
  return store().site = entry->second;
}

Values Interpreter::evaluateAll(const std::vector<Node>& nodes) {
  Values values;
  values.reserve(nodes.size());
  for (const Node& node : nodes) values.push_back(evaluate(node));
  return values;
}

ValuePtr Interpreter::variable(Slot slot) {
  const ValuePtr held = state_.get(slot);
  return isLvalue(held) ? held : lvalue(slot);
}

ValuePtr Interpreter::global(const Node& node) {
  return variable(slotFor(hashOf(intern(node.name)))->places[0].slot);
}

void Interpreter::declare(const Node& node) {
  const Slot slot = frame().base + node.index;
  const Node& given = node.parts[0];
  const ir::Type& type = typeAt(node.type);
  if (given.op == Op::Construct && !type.reference) {
    construct(given, lvalue(slot));
  } else {
    const ValuePtr value = evaluate(given);
    at(node);
    ValuePtr held = node.number != 0 ? storage(value) : coerce(value, type);
    if (frame().modelCall && node.number == 0) held = contents(held);
    if (held && held->isTally) held = changed(held, [](Value& copy) { copy.isTally = false; });
    state_.set(slot, held);
  }
  access(slot).set = ++clock_;
}

ValuePtr Interpreter::accumulate(const Node& node, ValuePtr place, ValuePtr change, bool isUsed) {
  place = storage(place);
  const ValuePtr old = isUsed ? load(place) : peek(place);
  change = contents(change);
  const TypeKind kind = typeOf(node.parts[0]).kind;
  ValuePtr value = combine(node.operation, old, change, kind);
  const bool isElement =
      isLvalue(place) && std::ranges::any_of(place->places, [](const Place& each) {
        return std::ranges::any_of(each.path,
                                   [](const Step& step) { return step.kind != Step::Field; });
      });
  // `hits[label] += prediction` compares the two.
  if (isLvalue(place) && isScalar(change) && !place->deps.empty() && !knowsComparison(place->deps))
    value = addDeps(value, meet(change->deps, place->deps, Contact::Lookup).onlyLearned());
  if (isScalar(change)) value = addDeps(value, meetRanked(change->deps));
  // So does `if (prediction) hits += label`.
  if (isScalar(change) && change->deps.learned().empty() && !state_.path.empty() &&
      !state_.path.back().deps.learned().empty())
    if (const Deps met = meet(state_.path.back().deps, change->deps, Contact::Logic);
        knowsComparison(met))
      value = addDeps(value, met.onlyLearned());
  if (isScalar(value)) {
    const bool adds = node.operation == Operator::Add || node.operation == Operator::Subtract;
    std::vector<Cell> cells(value->deps.cells().begin(), value->deps.cells().end());
    // Random numbers that errors are added to are weights, not made-up data.
    if (old && change && knowsComparison(change->deps))
      std::erase_if(cells, [&](const Cell& cell) {
        return trace().sources[cell.source].isGenerated &&
               !std::ranges::count(change->deps.cells(), cell);
      });
    // Counting the matches of a key makes a statistic of it.
    for (Cell& cell : cells)
      if (cell.strength == Strength::Identity) cell.strength = Strength::Control;
    const bool wasCounted =
        !old || old->isTally || std::ranges::none_of(old->deps.cells(), [](const Cell& cell) {
          return cell.strength == Strength::Content;
        });
    value = changed(value, [&](Value& copy) {
      copy.deps = copy.deps.withCells(std::move(cells));
      copy.isTally = adds && wasCounted && kind != TypeKind::Text &&
                     (!change || !change->hasDeps || isCondition(numberOf(change)));
      copy.site = store().site;
      if (kind == TypeKind::Integer) copy.formula = truncate(copy.formula);
      if (isElement && programLoop()) copy.formula = {};
    });
  }
  if (isPointer(value)) value = changed(value, [](Value& copy) { copy.isTally = true; });
  modify(place, [&](ValuePtr) { return value; }, true);
  return node.index == ir::Postfix ? old : place;
}

ValuePtr Interpreter::assignment(const Node& node, bool isUsed) {
  const Node& target = node.parts[0];
  if (node.index == ir::Initialise) {
    const ValuePtr object = evaluate(target.parts[0]);
    const Name name = intern(target.name);
    if (node.parts[1].op == Op::Construct && !typeOf(target).reference)
      return construct(node.parts[1], partOf(object, {.name = name}));
    const ValuePtr given = evaluate(node.parts[1]);
    at(node);
    const ValuePtr value = coerce(given, typeOf(target));
    modify(object, [&](ValuePtr record) { return withField(record, name, value); });
    return nullptr;
  }
  // As in C++17, the right side goes first; a place is read before the left side can change it.
  ValuePtr value = evaluate(node.parts[1]);
  ValuePtr place = evaluate(target);
  at(node);
  if (programLoop() && typeOf(target).kind == TypeKind::Integer && scrambles(node) &&
      isOnlyChance(depsOf(load(value)))) {
    modify(place, [&](ValuePtr) { return scalar({}, inputs_.generated()); });
    return place;
  }
  if (node.operation != Operator::None) return accumulate(node, place, value, isUsed);

  const ir::Type& type = typeOf(target);
  const bool rebinds =
      type.kind == TypeKind::Shared && node.index != ir::Through && !frame().modelCall;
  if (type.kind == TypeKind::View || (type.kind == TypeKind::Shared && !rebinds)) {
    value = settle(contents(value));
    place = storage(place);
  } else {
    ir::Type plain{.kind = type.kind,
                   .tag = type.tag,
                   .element = type.element,
                   .rows = type.rows,
                   .columns = type.columns};
    if (type.kind == TypeKind::Record) plain.fields = type.fields;
    value = coerce(value, plain);
    if (frame().modelCall && type.kind == TypeKind::Opaque && storage(place) != place) {
      place = storage(place);
      value = contents(value);
    }
  }
  if (type.kind == TypeKind::Matrix && isScalar(value))
    value = zip(peek(place), value, [](ValuePtr, ValuePtr given) { return given; });
  assign(place, value);
  return place;
}

ValuePtr Interpreter::list(const Node& node) {
  const ir::Type& type = typeAt(node.type);
  if (type.kind == TypeKind::Sequence && node.parts.size() >= shortestTable && isLiteral(node) &&
      (node.parts[0].op != Op::Number || node.parts.size() >= 4 * shortestTable)) {
    at(node);
    ir::Type table = type;
    table.rows = static_cast<std::int64_t>(node.parts.size());
    return foreign(table);
  }
  const Values given = evaluateAll(node.parts);
  at(node);
  ValuePtr value = blank(type, true);
  if (type.kind == TypeKind::Record) {
    for (std::size_t i = 0; i < std::min(given.size(), type.fields.size()); ++i)
      value = withField(value, intern(type.fields[i].name),
                        madeUp(coerce(given[i], typeAt(type.fields[i].type))));
    return value;
  }
  if (given.empty()) return value;
  if (!isArray(value)) return coerce(given[0], type);
  Value array = *value;
  if (type.rows < 0) array.formula = static_cast<double>(given.size());
  if (array.formula.is(static_cast<double>(given.size()))) array.segments.clear();
  for (std::size_t i = 0; i < given.size(); ++i)
    overwrite(array, {static_cast<double>(i), static_cast<double>(i + 1),
                      madeUp(coerce(given[i], typeAt(type.element)))});
  return make(std::move(array));
}

ValuePtr Interpreter::memberOf(ValuePtr object, ValuePtr member) {
  if (!member || member->name || !isLvalue(object))
    return partOf(object, {.name = member ? member->name : 0});
  // Any of the real fields may be meant.
  ValuePtr any = nullptr;
  if (const ValuePtr record = load(object); isRecord(record))
    for (const auto& [name, field] : record->fields)
      if (field && field->isReal) any = join(partOf(object, {.name = name}), any, {});
  return any;
}

ValuePtr Interpreter::newObject(const Node& node) {
  const Node& first = node.parts[0];
  if (node.parts.size() == 1 && first.op == Op::Construct) {
    at(node);
    return addressOf(construct(first, allocate(nullptr)));
  }
  const ValuePtr given = evaluate(first);
  const ValuePtr length = node.parts.size() > 1 ? load(evaluate(node.parts[1])) : nullptr;
  at(node);
  const ValuePtr value = coerce(given, typeAt(first.type));
  if (node.parts.size() == 1) return addressOf(allocate(value));
  const ValuePtr array = filled(sizeFrom(length), value);
  return node.index == 1 ? array : firstElement(array);
}

bool Interpreter::isRealDifference(const Node& node) const {
  return node.op == Op::Binary && node.operation == Operator::Subtract &&
         typeAt(node.type).kind == TypeKind::Real;
}

/// `y - a - b` compares `y` with the sum of all the other terms.
ValuePtr Interpreter::differences(const Node& node) {
  const Node* first = &node;
  std::vector<const Node*> terms;
  for (; isRealDifference(*first); first = &first->parts[0]) terms.push_back(&first->parts[1]);
  const ValuePtr whole = load(evaluate(*first));
  ValuePtr sum = scalar(0);
  for (const Node* term : terms | std::views::reverse) {
    const ValuePtr value = evaluate(*term);
    at(node);
    sum = combine(Operator::Add, sum, value, TypeKind::Real);
  }
  return combine(Operator::Subtract, whole, sum, TypeKind::Real);
}

ValuePtr Interpreter::evaluate(const Node& node) {
  if (!state_.isLive) return nullptr;
  ++steps_;
  spend(1);
  if (++depth_ > deepestNesting)
    throw OverBudget{fmt::format("{} nested calls and expressions", deepestNesting)};
  const ValuePtr value = evaluateStep(node);
  --depth_;
  return value;
}

ValuePtr Interpreter::evaluateStep(const Node& node) {
  switch (node.op) {
  case Op::Number:
    return scalar(node.number, {},
                  typeAt(node.type).kind == TypeKind::Real ||
                      node.number != std::floor(node.number));
  case Op::Text: return textValue(node.name);
  case Op::Local: return variable(frame().base + node.index);
  case Op::Global: return global(node);
  case Op::Function: {
    ValuePtr closure = make({.kind = ValueKind::Record, .name = intern(node.name)});
    for (const Node& capture : node.parts) {
      const ValuePtr value = evaluate(capture.parts[0]);
      at(capture);
      closure = withField(closure, intern(capture.name), coerce(value, typeAt(capture.type)));
    }
    return closure;
  }
  case Op::Field: {
    const ValuePtr object = evaluate(node.parts[0]);
    if (node.parts.size() > 1) return memberOf(object, load(evaluate(node.parts[1])));
    // The fields of an array that stands for a tuple are its elements.
    const bool isNumbered = std::isdigit(static_cast<unsigned char>(node.name[0]));
    if (isNumbered && typeOf(node.parts[0]).kind == TypeKind::Sequence)
      return indexed(object, scalar(std::stod(node.name)));
    return partOf(object, {.name = intern(node.name)});
  }
  case Op::Index: {
    ValuePtr whole = evaluate(node.parts[0]);
    const ValuePtr index = load(evaluate(node.parts[1]));
    at(node);
    const TypeKind kind = typeOf(node.parts[0]).kind;
    if (const auto place = numberOf(index).constant(); place && kind == TypeKind::Text)
      if (const ValuePtr text = load(whole); isScalar(text) && text->hasCells)
        return letterOf(text, *place);
    if (kind == TypeKind::Pointer || kind == TypeKind::Opaque || kind == TypeKind::Text)
      if (const ValuePtr held = load(whole); isPointer(held) || isScalar(held)) whole = held;
    return indexed(kind == TypeKind::Sequence ? whole : storage(whole), index);
  }
  case Op::Dereference: return dereference(evaluate(node.parts[0]));
  case Op::Address:
  case Op::Decay: {
    const ValuePtr place = evaluate(node.parts[0]);
    at(node);
    const bool isText = typeAt(node.type).tag == "chars";
    return node.op == Op::Address || isText ? addressOf(place) : firstElement(place);
  }
  case Op::Convert: {
    const ValuePtr value = evaluate(node.parts[0]);
    at(node);
    return coerce(value, typeAt(node.type));
  }
  case Op::Unary: {
    ValuePtr operand = contents(evaluate(node.parts[0]));
    at(node);
    if (node.operation == Operator::Negate) return combine(Operator::Subtract, scalar(0), operand);

    return combine(node.operation == Operator::Not ? Operator::Equal : Operator::Bits, operand,
                   scalar(0));
  }
  case Op::Binary: {
    if (isRealDifference(node) && isRealDifference(node.parts[0])) return differences(node);
    const ValuePtr left = load(evaluate(node.parts[0]));
    if (node.operation == Operator::And || node.operation == Operator::Or)
      if (const Formula known = left && !left->isStream ? truth(numberOf(left)) : Formula();
          known.is(node.operation == Operator::Or))
        return scalar(known);
    const ValuePtr right = evaluate(node.parts[1]);
    at(node);
    return combine(node.operation, left, right, typeAt(node.type).kind);
  }
  case Op::Choose:
  case Op::If: return branch(node);
  case Op::Assign: return assignment(node, true);
  case Op::Swap: {
    const Values places = evaluateAll(node.parts);
    at(node);
    if (state_.isLive) swapPlaces(places[0], places[1]);
    return nullptr;
  }
  case Op::List: return list(node);
  case Op::Construct: {
    at(node);
    return load(construct(node, allocate(nullptr)));
  }
  case Op::New: return newObject(node);
  case Op::Call: return callNode(node);
  case Op::Invoke: {
    Values arguments = evaluateAll(node.parts);
    at(node);
    return invoke(arguments[0], {arguments.begin() + 1, arguments.end()});
  }
  case Op::Model: return callModel(node);
  case Op::Unknown: {
    const Values arguments = evaluateAll(node.parts);
    at(node);
    return callUnseen(node, arguments, false);
  }
  case Op::Primitive: {
    const Values arguments = evaluateAll(node.parts);
    at(node);
    return state_.isLive ? runPrimitive({*this, node, arguments}) : nullptr;
  }
  case Op::Broken: return broken(node);
  case Op::Block: return block(node, true);
  case Op::Declare: declare(node); return nullptr;
  case Op::Loop: LoopRun(*this, node).run(); return nullptr;
  case Op::Switch: switchOn(node); return nullptr;
  case Op::Break:
    if (!passes_.empty()) leave(passes_.back().breaks);
    return nullptr;
  case Op::Continue: {
    const auto loop = std::find_if(passes_.rbegin(), passes_.rend(),
                                   [](const Pass& pass) { return !pass.isSwitch; });
    if (loop != passes_.rend()) leave(loop->continues);
    return nullptr;
  }
  case Op::Return: {
    const ValuePtr value = evaluate(node.parts[0]);
    at(node);
    state_.set(frame().base + frame().function->variables.size(),
               coerce(value, typeAt(frame().function->result)));
    leave(frames_.back().returns);
    return nullptr;
  }
  case Op::Stop: state_.isLive = false; return nullptr;
  case Op::Nothing:
  case Op::Case: break;
  }
  return nullptr;
}

} // namespace leakproof::flow
