#include "checks/lineage/interpreter.h"

namespace leakproof::lineage {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;
using ir::TypeKind;

/// Deeper code is not followed, so that the stack cannot run out.
constexpr unsigned deepestNesting = 1500;
/// A literal list of this many rows, or of this many real numbers, is a table.
constexpr std::size_t literalRows = 6;
constexpr std::size_t literalNumbers = 20;

bool isScalar(const ir::Type& type) {
  return type.kind == TypeKind::Integer || type.kind == TypeKind::Real ||
         type.kind == TypeKind::Text;
}

} // namespace

Id Interpreter::nameAt(const std::string& text) {
  const auto [entry, isNew] = names_.try_emplace(&text);
  if (isNew) entry->second = d.nameOf(text);
  return entry->second;
}

Operand Interpreter::withName(Operand place, const std::string& name, const ir::Type& type,
                              Evidence evidence, bool isField) {
  if (frames_.back().modelCall) return place;
  const auto [entry, isNew] = namings_.try_emplace({&name, frames_.size()});
  if (isNew)
    if (const auto said = comments_.roleOf(*frames_.back().function, name))
      entry->second = d.naming(*said, name);
  if (isNew && !entry->second)
    if (const Role role = d.meaning(nameAt(name)).role; role != Role::None)
      entry->second =
          d.naming(role, evidence, name, evidence == Evidence::Name ? frames_.size() : 0, isField);
  if (!entry->second) return place;
  const Role role = d.rowSets[entry->second].role;
  if (role == Role::None)
    return withRoute(place, [&](Route& route) { route.name = entry->second; });
  evidence = d.rowSets[entry->second].evidence;
  if (type.kind == TypeKind::Integer) {
    if (const Term bound = dataOf(load(place)).term;
        Terms::isKnown(bound) && type.tag != "bool" && d.terms.constant(bound).value_or(9) > 2)
      d.boundNames.try_emplace(bound, role, name);
    return place;
  }
  if (type.kind == TypeKind::Text || type.tag == "chars") {
    // A file's name may be no literal, and its variable then says what it is for.
    modify(place, [&](Value old) {
      return hasData(old) || !isLeaf(old) ? old : d.with(old, [&](Data& data) {
        data.names = d.sets.with(data.names, nameAt(name));
      });
    });
    return place;
  }
  if (isScalar(type) || type.name.find("lambda") != std::string::npos) return place;
  if (evidence >= Evidence::Name && type.kind != TypeKind::Stream)
    d.trace.namedSides.try_emplace(role, d.site());
  if (evidence == Evidence::Hint && place.route && place.route->name) return place;
  return withRoute(place, [&](Route& route) { route.name = entry->second; });
}

Operand Interpreter::variable(std::uint32_t index) {
  const Frame& frame = frames_.back();
  const Operand place = frame.bound[index]
                            ? *frame.bound[index]
                            : Operand{nullptr, d.sets.of({memory.locationOf(frame.base + index)})};
  if (frame.modelCall) return place;
  const ir::Variable& declared = frame.function->variables[index];
  return withName(place, declared.name, typeAt(declared.type),
                  index < frame.function->parameters ? Evidence::Hint : Evidence::Name);
}

Operand Interpreter::global(const Node& node) {
  const auto [entry, isNew] = globals_.try_emplace(nameAt(node.name));
  if (isNew) entry->second = memory.allocate(1);
  Operand place{nullptr, d.sets.of({memory.locationOf(entry->second)})};
  if (dataOf(peek(place)).is(Data::Reference)) place = dereference(peek(place));
  const ir::Definition definition = program_.global(node.name);
  if (!definition) return place;
  return withName(place, definition.function->variables[0].name, typeAt(node.type), Evidence::Name,
                  true);
}

Operands Interpreter::evaluateAll(std::span<const Node> nodes) {
  Operands operands;
  for (const Node& node : nodes) operands.push_back(evaluate(node));
  return operands;
}

Operand Interpreter::binary(const Node& node) {
  if (node.operation == Operator::And || node.operation == Operator::Or) {
    const Value left = valueOf(node.parts[0]);
    const auto known = d.truthOf(left);
    if (known == (node.operation == Operator::Or)) return {d.number(*known)};
    const Value right = valueOf(node.parts[1]);
    if (known || d.truthOf(right) == (node.operation == Operator::Or)) return {right};
    // Two tests do not compute with each other's rows.
    return {d.with(d.join(d.flatten(left), d.flatten(right)), [](Data& data) {
      data = {static_cast<std::uint16_t>(data.flags & (Data::Cuts | Data::Random | Data::Dealt)),
              anyTerm,
              data.loops,
              0,
              {},
              data.cells};
    })};
  }
  Value left = valueOf(node.parts[0]), right = valueOf(node.parts[1]);
  at(node);
  const auto points = [](Value value) { return isLeaf(value) && !dataOf(value).targets.empty(); };
  if (points(right) && !points(left) && node.operation == Operator::Add) std::swap(left, right);
  const bool isMove = node.operation == Operator::Add || node.operation == Operator::Subtract;
  if (points(left) && !points(right) && isMove) return {moved(left, node.operation, right)};
  const auto positionOf = [&](Value pointer) {
    if (!points(pointer)) return pointer;
    const auto& steps = orEmpty(pointer->route).steps;
    return steps.empty() || !steps.back().position || !isMove ? anything() : steps.back().position;
  };
  const bool isReal = frames_.back().modelCall ? dataOf(left).hasCells || dataOf(right).hasCells ||
                                                     node.operation != Operator::Subtract
                                               : typeAt(node.type).kind != TypeKind::Integer;
  return {d.combine(node.operation, positionOf(left), positionOf(right), isReal)};
}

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
  if (type.kind == TypeKind::Text && isUpdate) {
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
  if (places[0].targets == places[1].targets) return;
  at(node);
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
  const bool isLine =
      given.isView() && std::ranges::any_of(given.route->steps.back().axes, &Pick::isOne);
  const bool shares =
      type.kind == TypeKind::Shared && (index < frame.function->parameters || isLine);
  frame.bound[index].reset();
  if (given.isPlace() && (type.reference || type.kind == TypeKind::View || shares))
    frame.bound[index] = given;
  else
    memory.set(frame.base + index, convert(load(given), type));
}

void Interpreter::declare(const Node& node) {
  const Node& first = node.parts[0];
  Frame& frame = frames_.back();
  if (first.op == Op::Construct) {
    frame.bound[node.index].reset();
    memory.set(frame.base + node.index, nullptr);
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

Operand Interpreter::evaluate(const Node& node) {
  if (!isLive_) return {};
  at(node);
  ++work_;
  if (nesting_ == deepestNesting) {
    d.lose(nullptr,
           "the code here is nested too deeply; check the pipeline from a smaller program");
    return {anything()};
  }
  struct Nested {
    unsigned& count;
    ~Nested() { --count; }
  } nested{++nesting_};

  switch (node.op) {
  case Op::Nothing: return {node.type ? anything() : nullptr};
  case Op::Number: return {d.number(node.number)};
  case Op::Text:
    return {d.make(Data{.term = d.terms.of({Symbol::Text, nameAt(node.name)}),
                        .names = d.sets.of({nameAt(node.name)})})};
  case Op::Local: return variable(node.index);
  case Op::Global: return global(node);
  case Op::Function: return closure(node);
  case Op::Field: {
    const Operand object = evaluate(node.parts[0]);
    if (node.parts.size() == 1)
      return withName(field(object, nameAt(node.name)), node.name, typeAt(node.type),
                      Evidence::Name, true);
    // A pointer to a member is the member's name.
    Operand any;
    for (const Id name : dataOf(valueOf(node.parts[1])).names)
      any = any.isPlace() ? either(any, field(object, name)) : field(object, name);
    return any.isPlace() ? any : Operand{d.flatten(load(object))};
  }
  case Op::Index: {
    const Operand container = evaluate(node.parts[0]);
    const Value position = valueOf(node.parts[1]);
    at(node);
    const ir::Type& type = typeAt(node.type);
    return index(container, position,
                 (!node.type || isScalar(type)) && fieldsOf(peek(container)).empty());
  }
  case Op::Dereference: return dereference(valueOf(node.parts[0]));
  case Op::Address: {
    const Operand place = evaluate(node.parts[0]);
    at(node);
    return {addressOf(place)};
  }
  case Op::Decay: {
    const Operand array = evaluate(node.parts[0]);
    at(node);
    return {array.isPlace() ? addressOf(index(array, d.number(0.0))) : load(array)};
  }
  case Op::Convert: {
    const Operand given = evaluate(node.parts[0]);
    const ir::Type& type = typeAt(node.type);
    if (type.kind == TypeKind::View || type.kind == TypeKind::Shared) return given;
    return {convert(load(given), type)};
  }
  case Op::Unary: {
    const Value operand = valueOf(node.parts[0]);
    return {dataOf(operand).hasTargets ? anything() : d.combine(node.operation, operand, nullptr)};
  }
  case Op::Binary: return binary(node);
  case Op::Choose:
  case Op::If:
    return branch(node.parts[0], [&](bool holds) { return evaluate(node.parts[holds ? 1 : 2]); });
  case Op::Assign: return assign(node);
  case Op::Swap: swap(node); return {};
  case Op::List: return list(node);
  case Op::Construct: {
    const Operand place = allocate(nullptr);
    const Id object = memory[*place.targets.begin()].object;
    memory.object(object).isMany = false;
    const Value value = peek(construct(node, {nullptr, place.targets}));
    if (!dataOf(value).hasTargets) memory.set(object, nullptr);
    return {value};
  }
  case Op::New: return made(node);
  case Op::Call: return callNode(node);
  case Op::Invoke: {
    const Operands parts = evaluateAll(node.parts);
    at(node);
    return invoke(parts[0], {parts.begin() + 1, parts.end()});
  }
  case Op::Model: return callModel(node, node.parts.data());
  case Op::Unknown: return callUnmodelled(node, evaluateAll(node.parts));
  case Op::Broken: return callUnread(node, evaluateAll(node.parts));
  case Op::Primitive: {
    if (node.name == "call_member") {
      Operands arguments = evaluateAll(std::span(node.parts).subspan(1));
      arguments.insert(arguments.begin(), evaluate(node.parts[0].parts[0]));
      at(node);
      return callOverride(node.parts[0].name, arguments);
    }
    const Operands arguments = evaluateAll(node.parts);
    at(node);
    return isLive_ ? runEffect(*this, node, arguments) : Operand{};
  }
  case Op::Block: {
    Operand last;
    for (const Node& part : node.parts) last = evaluate(part);
    return last;
  }
  case Op::Declare: declare(node); return {};
  case Op::Loop: loop(node); return {};
  case Op::Switch: choose(node); return {};
  case Op::Case: return {};
  case Op::Break:
  case Op::Continue:
  case Op::Return:
  case Op::Stop: jump(node); return {};
  }
  return {};
}

} // namespace leakproof::lineage
