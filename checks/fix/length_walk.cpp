#include "checks/fix/length_walk.h"

#include "checks/models/catalog.h"

#include <algorithm>
#include <array>
#include <utility>

namespace leakproof::fix {

std::string doubtAbout(const Code& code, const ir::Node& statement, Duty duty,
                       const Subject& subject) {
  return lengths::Walk(code, duty, subject).doubtAbout(statement);
}

namespace lengths {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;
using ir::TypeKind;

constexpr unsigned mostSteps = 200'000;
constexpr unsigned deepest = 200;

/// `counter < bound` or `counter != bound`, which C++20 may spell `!(counter == bound)`.
const Node* boundedBy(const Node& condition) {
  const bool isNegated = condition.op == Op::Unary && condition.operation == Operator::Not;
  const Node& test = isNegated ? condition.parts[0] : condition;
  const bool fits = isNegated
                        ? test.operation == Operator::Equal
                        : test.operation == Operator::Less || test.operation == Operator::NotEqual;
  return test.op == Op::Binary && fits && test.parts[0].op == Op::Local ? &test : nullptr;
}

bool stepsByOne(const Node& step, Variable counter) {
  return step.op == Op::Assign && step.operation == Operator::Add &&
         step.parts[0].op == Op::Local && step.parts[0].index == counter &&
         step.parts[1].op == Op::Number && step.parts[1].number == 1;
}

/// Functions that give NaN for some numbers, such as a held-out value below the fitted minimum.
bool isPartial(std::string_view name) {
  static constexpr std::array names{"log",  "logf",  "log2", "log10", "log1p",
                                    "sqrt", "sqrtf", "acos", "asin",  "atanh"};
  return std::ranges::count(names, name) > 0;
}

} // namespace

Walk::Walk(const Code& code, Duty duty, const Subject& subject)
    : code_(code), duty_(duty), subject_(subject) {
  const ir::Unit& unit = *code.definition.unit;
  Frame& frame = frames_.emplace_back(Frame{&unit});
  frame.variables.resize(code.definition.function->variables.size());
  for (const Variable each : subject.statistics)
    frame.variables[each] = &objects_.emplace_back(Object{{Sort::Data}, Owner::Outside});
  if (subject.output) frame.variables[*subject.output] = &objects_.emplace_back();
  if (subject.table)
    frame.variables[*subject.table] = &objects_.emplace_back(Object{{Sort::Table}, Owner::Table});
  if (!subject.table && !subject.cut) return;
  const ir::Type& type = subject.cut ? unit.types[subject.cut->type] : code.typeOf(*subject.table);
  isMatrix_ = type.kind == TypeKind::Matrix ||
              std::ranges::any_of(type.fields, [&](const ir::Field& field) {
                return unit.types[field.type].kind == TypeKind::Matrix;
              });
}

std::string Walk::doubtAbout(const Node& statement) {
  run(statement);
  place_ = {code_.definition.unit, statement.where};
  if (!transforms() && statement.op == Op::Declare && hasRows(variable(statement.index).sort))
    doubt("keeps something for each row");
  for (const std::optional<Variable>& table : {subject_.table, subject_.output})
    if (table && variable(*table).sort != Sort::Table)
      doubt("may give a table of another shape than it was given");
  return doubt_;
}

Value Walk::run(const Node& node) {
  if (!doubt_.empty()) return {};
  if (++steps_ > mostSteps || depth_ > deepest) return doubt("is too long to follow");
  if (&node == subject_.cut)
    return read(objects_.emplace_back(Object{{Sort::Table}, Owner::Table}));
  const ir::Unit* unit = frames_.back().unit;
  const auto outer = place_;
  if (unit && node.where.line) place_ = {unit, node.where};
  ++depth_;
  Value value = dispatch(node);
  --depth_;
  place_ = outer;
  if (unit && node.type) {
    const TypeKind kind = unit->types[node.type].kind;
    value.isScalar = kind == TypeKind::Integer || kind == TypeKind::Real;
  }
  return value;
}

std::vector<Value> Walk::runParts(const Node& node) {
  std::vector<Value> values;
  for (const Node& part : node.parts) values.push_back(run(part));
  return values;
}

Value Walk::dispatch(const Node& node) {
  const ir::Unit* unit = frames_.back().unit;
  switch (node.op) {
  case Op::Nothing:
  case Op::Text:
  case Op::Case: return {};
  case Op::Number: return {.isScalar = true, .number = node.number};
  case Op::Local: return variable(node.index);
  case Op::Global:
    return unit && unit->types[node.type].constant ? read(several_)
                                                   : doubt("uses a global or static variable");
  case Op::Field:
    return node.parts.size() == 1 ? field(run(node.parts[0]), node.name) : unfollowed();
  case Op::Index: {
    const std::vector<Value> parts = runParts(node);
    return element(parts[0], parts[1]);
  }
  case Op::Dereference: return dereference(run(node.parts[0]));
  case Op::Address: return pointerTo(run(node.parts[0]));
  case Op::Decay: return iterator(run(node.parts[0]), Sort::First);
  case Op::Convert: return run(node.parts[0]);
  case Op::Unary: return cellByCell(runParts(node));
  case Op::Binary: {
    const std::vector<Value> parts = runParts(node);
    return binary(node.operation, parts[0], parts[1]);
  }
  case Op::If:
  case Op::Choose: return choose(node);
  case Op::Assign: return assign(node);
  case Op::Swap: return effect("swap", runParts(node));
  case Op::List:
  case Op::Function: return gather(node);
  case Op::Construct:
  case Op::Call: return callAny(node);
  case Op::Invoke: {
    const std::vector<Value> parts = runParts(node);
    return invoke(parts[0], Values(parts).subspan(1));
  }
  case Op::Model: return callModel(node);
  case Op::Unknown: return callUnknown(node);
  case Op::Primitive: return effect(node.name, runParts(node));
  case Op::Block: return node.parts.empty() ? Value{} : runParts(node).back();
  case Op::Declare: {
    static const ir::Type reference{.reference = true};
    const Node& first = node.parts[0];
    const bool isBlank = first.op == Op::Nothing && !first.where.line;
    const ir::Type* type = unit ? &unit->types[node.type] : node.number ? &reference : nullptr;
    frames_.back().variables[node.index] = create(isBlank ? Value{Sort::Unset} : run(first), type);
    return {};
  }
  case Op::Loop: return loop(node);
  case Op::Switch: {
    const bool isSteered = plain(run(node.parts[0])) == Sort::Data;
    frames_.back().loops.push_back(false);
    for (const Node& each : std::span(node.parts).subspan(1)) branch(each, isSteered);
    frames_.back().loops.pop_back();
    return {};
  }
  case Op::Break:
  case Op::Continue:
  case Op::Return: return jump(node);
  case Op::Stop:
    if (transforms() && (steered_ || frames_.back().hasJumped))
      return doubt("may stop at a value that the fit did not see");
    return {Sort::Unset};
  default: return unfollowed();
  }
}

Value Walk::variable(Variable index) {
  Object*& object = frames_.back().variables[index];
  if (!object) object = &objects_.emplace_back(Object{{Sort::Given}, Owner::Outside});
  return read(*object);
}

Value Walk::assign(const Node& node) {
  const Value value = run(node.parts[1]);
  const Value place = run(node.parts[0]);
  const ir::Unit* unit = frames_.back().unit;
  if (node.parts[0].op == Op::List) return unfollowed();
  if (node.index == ir::Initialise && unit && unit->types[node.parts[0].type].reference &&
      place.isWhole)
    place.object->alias = value;
  else if (place.sort == Sort::Appender)
    append(reread(*place.pointee), value);
  else
    write(place, node.operation == Operator::None ? value : binary(node.operation, place, value));
  return node.index == ir::Postfix ? place : reread(place);
}

/// Runs code that may not run: afterwards each object holds what it did before, or what it got.
Value Walk::branch(const Node& node, bool isSteered) {
  const std::size_t mark = history_.size();
  ++branches_;
  const unsigned outer = std::exchange(steered_, isSteered ? branches_ : steered_);
  Value value = run(node);
  --branches_;
  steered_ = outer;
  std::set<Object*> seen;
  for (const auto& [object, before] : std::span(history_).subspan(mark))
    if (seen.insert(object).second) object->held = joined(before, object->held);
  return value;
}

Value Walk::choose(const Node& node) {
  const Value condition = run(node.parts[0]);
  if (!frames_.back().unit && condition.number) return run(node.parts[*condition.number ? 1 : 2]);
  const bool isSteered = plain(condition) == Sort::Data;
  const Value then = branch(node.parts[1], isSteered);
  const Value otherwise = branch(node.parts[2], isSteered);
  if (node.op == Op::If) return {};
  Value value = joined(then, otherwise);
  if (isSteered) value.sort = join(value.sort, Sort::Data);
  return value;
}

// Each body is run twice, so that the second run meets what the first left behind.
Value Walk::loop(const Node& node) {
  if (sweep(node)) return {};
  frames_.back().loops.push_back(false);
  for (int pass = 0; pass < 2; ++pass) {
    const bool isSteered = plain(run(node.parts[0])) == Sort::Data;
    branch(node.parts[1], isSteered);
    branch(node.parts[2], isSteered);
  }
  frames_.back().loops.pop_back();
  return {};
}

/// Runs the loop if it is one over the rows.
bool Walk::sweep(const Node& loop) {
  const Node* test = boundedBy(loop.parts[0]);
  if (!test || !stepsByOne(loop.parts[2], test->parts[0].index)) return false;
  const Value counter = run(test->parts[0]);
  const Value bound = run(test->parts[1]);
  const bool isByIterator = bound.sort == Sort::Last;
  // A fit may leave rows out, as when the first has given it a minimum to start from.
  const bool spans = isByIterator   ? counter.sort == Sort::First
                     : transforms() ? bound.sort == Sort::Count && counter.number == 0
                                    : countsRows(bound.sort) && counter.number.value_or(2) <= 1;
  if (!spans || !counter.isWhole || counter.object->owner != Owner::Walk) return false;
  if (transforms() && !passes_.empty()) doubt("depends on other rows than the one at hand");

  frames_.back().loops.push_back(true);
  std::set<Object*> grown;
  for (int pass = 0; pass < 2; ++pass) {
    counter.object->held = {.sort = isByIterator ? Sort::Cursor : Sort::Position,
                            .isScalar = !isByIterator,
                            .pointee = counter.pointee};
    passes_.push_back({branches_ + 1});
    branch(loop.parts[1], false);
    const Pass done = std::move(passes_.back());
    passes_.pop_back();
    if (done.written.contains(counter.object)) doubt("skips rows");
    for (Object* object : done.written)
      if (!hasRows(object->held.sort)) object->held = {transforms() ? Sort::Stale : Sort::Data};
    grown = done.grown;
  }
  frames_.back().loops.pop_back();
  counter.object->held = bound;
  for (Object* object : grown)
    if (object->held.sort != Sort::Stale)
      write(read(*object), {isMatrix_ ? Sort::Column : Sort::Table});
  return true;
}

Value Walk::jump(const Node& node) {
  Value value = node.parts.empty() ? Value{} : run(node.parts[0]);
  Frame& frame = frames_.back();
  const bool returns = node.op == Op::Return;
  if (returns ? frames_.size() == 1 : frame.loops.empty()) return doubt("jumps out of its block");
  const bool isInSweep = std::ranges::count(frame.loops, true) > 0;
  frame.hasJumped |= steered_ > 0;
  // A `continue` in a switch belongs to the loop around it, so any may be the sweep's.
  if (node.op == Op::Continue && isInSweep)
    passes_.back().hasSkipped = true;
  else if (transforms() && (returns ? isInSweep : frame.loops.back()))
    doubt("may stop before the last row");
  if (!returns) return {};
  if (frame.hasJumped && !hasRows(value.sort)) value.sort = join(value.sort, Sort::Data);
  frame.result = frame.result ? joined(*frame.result, value) : value;
  return {};
}

/// A list of values, or a lambda with what it captures.
Value Walk::gather(const Node& node) {
  Object& object =
      *create({.sort = Sort::Unset, .function = node.op == Op::Function ? node.name : ""}, nullptr);
  const ir::Unit& unit = *frames_.back().unit;
  const std::vector<ir::Field>& fields = unit.types[node.type].fields;
  for (std::size_t i = 0; i < node.parts.size(); ++i) {
    const Node& part = node.parts[i];
    if (node.op == Op::Function)
      object.fields[part.name] = create(run(part.parts[0]), &unit.types[part.type]);
    else if (i < fields.size())
      object.fields[fields[i].name] = create(run(part), &unit.types[fields[i].type]);
    else
      object.held.sort = join(object.held.sort, plain(run(part)));
  }
  return read(object);
}

Value Walk::call(ir::Definition callee, Values arguments) {
  if (!callee || callee.function->hasErrors || arguments.size() != callee.function->parameters)
    return doubt("calls a function whose body could not be read");
  const ir::Function& function = *callee.function;
  Frame frame{callee.unit, std::vector<Object*>(function.variables.size())};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    frame.variables[i] = create(arguments[i], &callee.unit->types[function.variables[i].type]);
  frames_.push_back(std::move(frame));
  run(function.body);
  Value result = frames_.back().result.value_or(Value{});
  frames_.pop_back();
  return read(*create(result, &callee.unit->types[function.result]));
}

Value Walk::callAny(const Node& node) {
  std::vector<Value> arguments = runParts(node);
  const ir::Definition named = code_.program.function(node.name);
  if (node.op == Op::Construct) {
    arguments.insert(arguments.begin(), read(*create({Sort::Unset}, nullptr)));
    call(named, arguments);
    return reread(arguments[0]);
  }
  std::vector<ir::Definition> targets;
  if (node.index == ir::Virtual) targets = code_.program.overriders(node.name);
  if (targets.empty() || (named && !std::ranges::count(targets, named))) targets.push_back(named);
  Value result = call(targets[0], arguments);
  for (const ir::Definition& other : std::span(targets).subspan(1))
    result = joined(result, call(other, arguments));
  return result;
}

Value Walk::callModel(const Node& node) {
  const models::CallModel& model = code_.catalog.call(node.index);
  const std::vector<Value> arguments = runParts(node);
  const std::vector<ir::Variable>& variables = model.function.variables;
  Frame frame{nullptr, std::vector<Object*>(variables.size())};
  auto given = arguments.begin();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const auto parameter =
        std::ranges::find(model.parameters, variables[i].name, &models::Parameter::name);
    const bool isThis = variables[i].name == "this";
    const bool isPassed =
        isThis ? model.form != models::Form::Constructor : parameter != model.parameters.end();
    frame.variables[i] = create({isThis ? Sort::Unset : Sort::Given}, nullptr);
    if (isPassed && given != arguments.end())
      frame.variables[i]->alias = *given++;
    else if (isPassed && !isThis)
      frame.variables[i]->held = {.isScalar = true, .number = parameter->fallback};
  }
  frames_.push_back(std::move(frame));
  Value result = run(model.function.body);
  frames_.pop_back();
  if (transforms() && isPartial(node.name) && result.sort != Sort::Given)
    doubt("may give NaN for a value that the fit did not see");
  // Armadillo's way to say what Eigen's `rowwise` and `colwise` do.
  if (node.name == "each_row" || node.name == "each_col") result.along = node.name == "each_row";
  return result;
}

Value Walk::callUnknown(const Node& node) {
  const std::vector<Value> arguments = runParts(node);
  Value result;
  for (const Value& argument : arguments) {
    if (!argument.function.empty()) return unfollowed();
    // With no other argument, nothing can tie the call to one number of rows.
    if (hasRows(argument.sort) && !transforms() && arguments.size() == 1)
      result.sort =
          frames_.back().unit->types[node.type].kind == TypeKind::Real ? Sort::Data : Sort::Column;
    else
      result.sort = join(result.sort, plain(argument));
  }
  if (transforms() && isPartial(node.name) && result.sort == Sort::Data)
    doubt("may give NaN for a value that the fit did not see");
  for (std::size_t i = 0; i < std::min<std::size_t>(arguments.size(), 32); ++i)
    if (static_cast<std::uint32_t>(node.number) >> i & 1)
      write(arguments[i].pointee ? dereference(arguments[i]) : arguments[i], result);
  return result;
}

Value Walk::invoke(const Value& callable, Values arguments) {
  const ir::Definition callee = code_.program.function(callable.function);
  std::vector<Value> all(arguments.begin(), arguments.end());
  if (callee && callee.function->isMethod) all.insert(all.begin(), callable);
  return call(callee, all);
}

} // namespace lengths
} // namespace leakproof::fix
