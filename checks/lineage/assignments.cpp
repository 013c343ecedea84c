// Assignments, declarations, and the objects that expressions make.
#include "checks/lineage/interpreter.h"

namespace leakproof::lineage {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;
using ir::TypeKind;

/// A literal list of this many real numbers is a table.
constexpr std::size_t literalNumbers = 20;

} // namespace

Operand Interpreter::assign(const Node& node) {
  const Node& target = node.parts[0];
  const Operand given = evaluate(node.parts[1]);
  const ir::Type& type = typeAt(target.type);
  if (target.op == Op::List) {
    // `tie(a, b) = pair`.
    const Value whole = load(given);
    for (std::size_t i = 0; i < target.parts.size(); ++i)
      store(evaluate(target.parts[i]), d.field(whole, d.nameOf(std::to_string(i))));
    return {};
  }
  if (node.index == ir::Initialise) {
    Operand place = evaluate(target.parts[0]);
    Set::Items targets;
    for (const Id each : place.targets)
      targets.push_back(memory.part(each, Location::Field, nameAt(target.name)));
    place.targets = d.sets.of(targets);
    at(node);
    store(withName(place, target.name, type, Evidence::Name, true), kept(given, type));
    return {};
  }
  Value value = load(given);
  // A tensor that is assigned to gets cells of its own.
  if (type.kind == TypeKind::Shared && node.index == ir::Plain && target.op == Op::Local &&
      node.operation == Operator::None && frames_.back().bound[target.index] &&
      !typeAt(frames_.back().function->variables[target.index].type).reference) {
    memory.set(frames_.back().base + target.index, load(variable(target.index)));
    frames_.back().bound[target.index].reset();
  }
  const Operand place = evaluate(target);
  at(node);
  const bool isModel = frames_.back().modelCall;
  const bool isUpdate = node.operation != Operator::None;
  const Value old = isUpdate ? load(place) : nullptr;
  if (isUpdate && isLeaf(old) && dataOf(old).hasTargets)
    value = moved(old, node.operation, value);
  else if (isUpdate)
    value = d.combine(node.operation, old, value, type.kind != TypeKind::Integer);
  // A count in an object that stands for many is any number already, and still moves on.
  if (isUpdate && d.depth && type.kind == TypeKind::Integer && target.op != Op::Local &&
      isLeaf(value) && value && !d.terms.constant(value->term) && d.isCount(value) &&
      orEmpty(place.route).steps.empty())
    value = d.with(value, [&](Data& data) { data.loops |= Mask{1} << (d.depth - 1); });
  // `node = node->next` is another object in each iteration.
  if (!isUpdate && d.depth && type.kind == TypeKind::Pointer && dataOf(value).hasTargets &&
      isLeaf(value) && node.parts[1].op == Op::Field && peek(place) &&
      std::ranges::any_of(value->targets, [&](Id id) { return peek(place)->targets.contains(id); }))
    value = addressOf(withRoute(
        dereference(value), [&](Route& route) { route.object.loops = Mask{1} << (d.depth - 1); }));
  if (type.kind == TypeKind::Real && (target.op != Op::Local || frames_.back().bound[target.index]))
    value = generated(value);
  if (!isModel && !place.isView()) value = convert(value, type);
  // A number that is assigned to a matrix fills it.
  if (isModel && isLeaf(value) && isContainer(peek(place)) && !place.isView() &&
      !dataOf(value).hasTargets)
    value = d.with(peek(place), [&](Data& data) {
      data.element = value;
      data.fields = nullptr;
    });
  if (isModel && node.parts[1].op == Op::Primitive && target.op == Op::Dereference &&
      (node.parts[1].name == "read_line" || node.parts[1].name == "as_text"))
    startText(place);
  // Letters are no statistic.
  if ((node.parts[1].op == Op::Primitive && node.parts[1].name.starts_with("read")) ||
      type.kind == TypeKind::Text || (type.tag == "char" && !isUpdate)) {
    memory[place.isPlace() ? *place.targets.begin() : 0].readAt = 0;
    store(place, value);
  } else {
    store(place, value, isUpdate);
  }
  return node.index == ir::Postfix ? Operand{old} : place.isPlace() ? place : Operand{value};
}

/// Two elements of one container only change places.
void Interpreter::swap(const Node& node) {
  const Operands places = evaluateAll(node.parts);
  at(node);
  if (places[0].targets == places[1].targets) {
    d.trace.shuffles.insert(d.site());
    return;
  }
  const Value first = load(places[0]), second = load(places[1]);
  store(places[0], second);
  store(places[1], first);
}

/// What a field of this type keeps of its first value.
Value Interpreter::kept(const Operand& given, const ir::Type& type) {
  if (given.isPlace() && (type.reference || type.kind == TypeKind::View))
    return addressOf(given, Data::Reference);
  const Value value = convert(load(given), type);
  return type.kind == TypeKind::Real ? generated(value) : value;
}

Operand Interpreter::list(const Node& node) {
  const ir::Type& type = typeAt(node.type);
  const Operands parts = evaluateAll(node.parts);
  at(node);
  Value whole = blank(type);
  if (parts.empty()) return {whole};
  if (type.kind == TypeKind::Record) {
    for (std::size_t i = 0; i < std::min(parts.size(), type.fields.size()); ++i)
      whole = d.withField(whole, nameAt(type.fields[i].name),
                          kept(parts[i], typeAt(type.fields[i].type)));
    return {whole};
  }
  whole =
      d.containerOf(nullptr, d.terms.of(double(std::max<std::int64_t>(parts.size(), type.rows))));
  if (type.rows > std::ssize(parts))
    whole = d.with(whole, [&](Data& data) { data.element = anything(); });
  const ir::Type& element = typeAt(type.element ? type.element : node.parts[0].type);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Value part = element.kind == TypeKind::Real ? generated(load(parts[i])) : load(parts[i]);
    if (parts.size() < literalRows && type.kind == TypeKind::Sequence &&
        element.kind != TypeKind::Real)
      whole = d.withField(whole, d.nameOf("#" + std::to_string(d.terms.of(double(i)))), part);
    else
      whole = d.with(whole, [&](Data& data) { data.element = d.join(data.element, part); });
  }
  const bool isTable =
      parts.size() >= (element.kind == TypeKind::Real ? literalNumbers : literalRows) &&
      type.kind == TypeKind::Sequence && !whole->hasCells && !whole->hasTargets &&
      (element.kind == TypeKind::Real || !isScalar(element));
  return {isTable ? d.with(foreign(type), [&](Data& data) { data.lengths = whole->lengths; })
                  : whole};
}

Operand Interpreter::closure(const Node& node) {
  Value function = d.make(Data{.names = d.sets.of({nameAt(node.name)})});
  for (const Node& capture : node.parts) {
    const Operand given = evaluate(capture.parts[0]);
    function = d.withField(function, nameAt(capture.name),
                           given.isPlace() && typeAt(capture.type).reference
                               ? addressOf(given, Data::Reference)
                               : load(given));
  }
  return {function};
}

Operand Interpreter::made(const Node& node) {
  if (node.parts.size() == 1 && node.parts[0].op == Op::Construct) {
    at(node);
    const Operand place = allocate(nullptr);
    return {addressOf(construct(node.parts[0], place))};
  }
  const Value first = valueOf(node.parts[0]);
  const Value length = node.parts.size() > 1 ? valueOf(node.parts[1]) : nullptr;
  at(node);
  if (node.parts.size() == 1) return {addressOf(allocate(first))};
  const Value array = d.containerOf(first ? first : anything(), length ? length->term : anyTerm);
  return {node.index == 1 ? array : addressOf(index(allocate(array), d.number(0.0)))};
}

void Interpreter::bind(std::uint32_t index, const Operand& given, const ir::Type& type) {
  Frame& frame = frames_.back();
  noteReset(memory.locationOf(frame.base + index));
  const bool isLine =
      given.isView() && std::ranges::any_of(given.route->steps.back().axes, &Pick::isOne);
  const bool shares =
      type.kind == TypeKind::Shared && (index < frame.function->parameters || isLine);
  frame.bound[index].reset();
  // A library may hand a reference_wrapper to a parameter of what it wraps.
  if (const Value wrapper = peek(given);
      index < frame.function->parameters && holdsRows(type.kind) && isLeaf(wrapper) &&
      dataOf(wrapper).hasTargets && !hasData(wrapper) && type.reference)
    frame.bound[index] = dereference(load(given));
  // The same for an array and a pointer.
  else if (type.kind == TypeKind::Pointer && given.isPlace() && isContainer(peek(given)))
    memory.set(frame.base + index, addressOf(this->index(given, d.number(0.0))));
  else if (given.isPlace() && (type.reference || type.kind == TypeKind::View || shares))
    frame.bound[index] = type.kind == TypeKind::View ? referent(given) : given;
  else
    memory.set(frame.base + index, convert(load(given), type));
}

void Interpreter::declare(const Node& node) {
  const Node& first = node.parts[0];
  Frame& frame = frames_.back();
  if (first.op == Op::Construct) {
    frame.bound[node.index].reset();
    memory.set(frame.base + node.index, nullptr);
    noteReset(memory.locationOf(frame.base + node.index));
    at(node);
    // The name is for the whole object, and its fields may have better ones.
    construct(first, {nullptr, d.sets.of({memory.locationOf(frame.base + node.index)})});
    return;
  }
  const Operand given = evaluate(first);
  at(node);
  if (frame.modelCall) {
    frame.bound[node.index].reset();
    if (node.number == 1)
      frame.bound[node.index] = given;
    else
      memory.set(frame.base + node.index, load(given));
    return;
  }
  bind(node.index, given, typeAt(node.type));
  // Rows take the variable's name here, and not at its first use.
  if (const Operand place = variable(node.index); place.route && !frame.bound[node.index])
    memory.set(frame.base + node.index, d.named(peek(place), place.route->name));
}

} // namespace leakproof::lineage
