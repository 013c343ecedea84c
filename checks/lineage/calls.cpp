// Calls: of the user's functions, and of library models.
#include "checks/lineage/interpreter.h"

#include "checks/models/catalog.h"

namespace leakproof::lineage {
namespace {

using ir::Definition;
using ir::Node;
using ir::Op;
using ir::TypeKind;

constexpr unsigned mostRecursionPasses = 8;
/// Under one call this deep, a function is followed in this many contexts. Later calls of it are
/// one opaque step, so the cost follows the size of the program and not of its call tree.
constexpr std::size_t countedDepth = 3;
constexpr unsigned mostContexts = 60;
constexpr std::uint64_t costlyCall = 1500;
/// Past this much work, a costly function that has shown itself to be a part of the model is one
/// opaque step. Past the second figure every call is.
constexpr std::uint64_t ampleWork = 1'000'000;
constexpr std::uint64_t mostWork = 6'000'000;

bool callsOthers(const Node& node) {
  return node.op == Op::Call || node.op == Op::Construct || node.op == Op::Invoke ||
         node.op == Op::Loop || std::ranges::any_of(node.parts, callsOthers);
}

Role roleOf(const Domain& d, Value side) { return d.rowSets[cellsOf(side)[0].rows].role; }

/// The tables in some data, if variables name them all for one side. An object may hold several.
Value sideIn(Domain& d, Value data) {
  Cells tables;
  for (const Cell& cell : cellsOf(data)) {
    if (!cell.layout || cell.loops || (cell.traits & Cell::Modelled)) continue;
    if (d.rowSets[cell.rows].evidence < Evidence::Name ||
        (!tables.empty() && d.rowSets[cell.rows].role != d.rowSets[tables[0].rows].role))
      return nullptr;
    tables.push_back(cell);
  }
  return tables.empty() ? nullptr : d.make(Data{.cells = d.make(tables)});
}

/// A recursion that takes a row at each level, and gives a number, has folded them as a loop would.
/// A bound among its arguments may leave rows out.
Operand folded(Interpreter& in, const Operand& result, const Operands& arguments) {
  if (result.isPlace() || !dataOf(result.value).hasCells) return result;
  Domain& d = in.d;
  const bool isBounded = std::ranges::any_of(arguments, [&](const Operand& each) {
    const Data& given = dataOf(in.peek(each));
    return given.is(Data::Share) || d.terms.constant(given.term) > mostRecursionPasses;
  });
  const auto isOneRow = [](const Cell& cell) {
    return (cell.traits & Cell::Direct) && !cell.loops && !cell.layout;
  };
  return {d.mapLeaves(result.value, [&](Data& leaf, unsigned) {
    Cells cells = orEmpty(leaf.cells);
    if (cells.empty() || !std::ranges::all_of(cells, isOneRow)) return;
    for (Cell& cell : cells) {
      cell.layout = Cell::along(0, 0);
      if (isBounded) cell.rows = d.rowSets.pick(cell.rows, d.cut(d.site()));
    }
    leaf.cells = d.make(cells);
    leaf = *d.reduce(d.make(leaf), allAxes);
  })};
}

} // namespace

void Interpreter::run(Definition entry) {
  for (const std::string_view key : program_.globalsOf(entry)) {
    const Definition first = program_.global(key);
    const Id object = memory.allocate(first.function->variables.size());
    globals_[d.nameOf(std::string(key))] = object;
    frames_.push_back({first.unit, first.function, nullptr, 0, object, memory.mark()});
    frames_.back().bound.resize(first.function->variables.size());
    d.here = {0, nullptr, first.unit, first.function};
    evaluate(first.function->body);
    if (const auto bound = frames_.back().bound[0])
      memory.set(object, addressOf(*bound, Data::Reference));
    frames_.pop_back();
    isLive_ = true;
  }
  frames_.push_back({entry.unit, entry.function});
  d.here = {0, &entry.function->body, entry.unit, entry.function};
  Operands arguments;
  for (std::uint32_t i = 0; i < entry.function->parameters; ++i) {
    const bool isGiven = entry.function->key != ir::mainKey && (i > 0 || !entry.function->isMethod);
    arguments.push_back(
        {isGiven ? foreign(typeAt(entry.function->variables[i].type)) : anything()});
  }
  if (entry.function->isMethod) arguments[0] = allocate(anything());
  const std::string owner =
      entry.function->isMethod ? typeAt(entry.function->variables[0].type).name : "";
  frames_.pop_back();
  enter({entry.unit, entry.function}, arguments);
  for (auto& [location, weights] : d.trace.weights) {
    for (Id whole = location; whole; whole = memory[whole].parent)
      weights.resetIn.insert(memory[whole].resetIn.begin(), memory[whole].resetIn.end());
    // A copy of the array that holds them reads them too.
    if (const auto whole = d.trace.weights.find(memory.arrayOf(location));
        whole != d.trace.weights.end())
      weights.readIn.insert(whole->second.readIn.begin(), whole->second.readIn.end());
  }
  std::erase_if(d.trace.weights, [](const auto& each) { return !each.second.update; });

  // Whoever makes an object will train it and then ask it, though no `main` here does.
  const std::string& name = entry.function->name;
  if (owner.empty() || !owner.ends_with(name.substr(name.rfind(':') + 1))) return;
  for (const bool learns : {true, false})
    for (const Definition method : program_.entries()) {
      const ir::Function& function = *method.function;
      const Meaning meaning = meaningOf(function.name.substr(function.name.rfind(':') + 1));
      if (method == entry || !function.isMethod ||
          method.unit->types[function.variables[0].type].name != owner ||
          !(learns ? meaning.learns : meaning.predicts))
        continue;
      isLive_ = true;
      d.here = {0, &function.body, method.unit, nullptr};
      enter({method.unit, &function, nullptr, d.site()}, {arguments[0]});
    }
}

Operand Interpreter::enter(Frame entered, const Operands& arguments) {
  const ir::Function& function = *entered.function;
  const Site caller = d.here;
  const std::size_t count = function.variables.size();
  const auto [objects, isNew] = frameObjects_.try_emplace({entered.site, &function});
  if (isNew) objects->second = memory.allocate(count);
  entered.base = objects->second;
  entered.mark = memory.mark();
  entered.depth = d.depth;
  entered.guards = entered.modelCall ? frames_.back().guards : guards_.size();
  entered.bound.resize(count);
  entered.predictsRow |= !frames_.empty() && frames_.back().predictsRow;
  const std::size_t guards = guards_.size();
  Frame& frame = frames_.emplace_back(std::move(entered));
  d.here = {frame.site, &function.body, frame.unit, frame.modelCall ? nullptr : &function,
            caller.loop};
  for (std::uint32_t i = 0; i < std::min<std::size_t>(function.parameters, arguments.size()); ++i) {
    if (!frame.modelCall)
      bind(i, arguments[i], typeAt(function.variables[i].type));
    else if (arguments[i].isPlace() || arguments[i].route)
      frame.bound[i] = arguments[i];
    else
      memory.set(frame.base + i, arguments[i].value);
  }

  Operand result = evaluate(function.body);
  const auto isLocal = [&](Id target) { return memory[target].object - frame.base < count; };
  if (!frame.modelCall)
    result = {};
  else if (std::ranges::any_of(result.targets, isLocal))
    result = {load(result)};
  setGuards(guards);
  std::vector<Changes> ends;
  for (Exit& exit : frame.returns) ends.push_back(std::move(exit.changes));
  resume(frame.mark, std::move(ends));
  for (std::size_t i = 0; i < frame.returns.size(); ++i)
    result = i ? either(result, frame.returns[i].result) : frame.returns[i].result;
  // A pointer into a temporary keeps the frame alive.
  if (!dataOf(result.value).hasTargets ||
      std::ranges::none_of(d.flatten(result.value)->targets, isLocal))
    for (Id i = 0; i < count; ++i) memory.set(frame.base + i, nullptr);
  memory.compact(frame.mark);
  frames_.pop_back();
  d.here = caller;
  return result;
}

const Meaning& Interpreter::meaningOfCall(const std::string& name) {
  const auto [entry, isNew] = namings_.try_emplace({&name, 0});
  if (isNew) entry->second = d.nameOf(name.substr(name.rfind(':') + 1));
  return d.meaning(entry->second);
}

/// A function that is named for a score, and is given the rows of one held-out side, gives a score
/// of those, however much of the model was lost inside it.
Operand Interpreter::scored(const std::string& name, const Operands& arguments, Operand result) {
  const Meaning& meaning = meaningOfCall(name);
  if (!(meaning.scores || meaning.metric) || meaning.learns || meaning.folds || !result.value ||
      result.isPlace() || result.value->hasTargets || isContainer(result.value) ||
      std::ranges::any_of(cellsOf(d.flatten(result.value)), &Cell::layout) ||
      d.has(d.flatten(result.value)->statistics, Statistic::Score))
    return result;
  Value rows = nullptr;
  for (const Operand& argument : arguments)
    if (const Value side = sideIn(d, reach(d.reached(peek(argument), argument.route)))) {
      // A model may keep its training rows.
      if (roleOf(d, side) == Role::Train) continue;
      if (rows && roleOf(d, rows) != roleOf(d, side)) return result;
      rows = d.join(rows, side);
    }
  if (!rows) return result;
  const Value score = d.learn(rows, Statistic::Score);
  return {d.mapLeaves(result.value, [&](Data& leaf, unsigned) {
    if (!hasData(&leaf) && d.terms.constant(leaf.term)) return;
    leaf.cells = nullptr;
    leaf.loops |= score->loops;
    leaf.statistics = d.sets.unite(leaf.statistics, score->statistics);
  })};
}

/// Says whether it predicts for one row.
bool Interpreter::noteCall(const std::string& name, std::span<const Operand> arguments) {
  const Meaning& meaning = meaningOfCall(name);
  d.trace.speaksOfLearning |= meaning.learns || meaning.predicts;
  d.trace.speaksOfScores |= meaning.metric;
  d.trace.speaksOfFits |= meaning.fits;
  // `getTrainData` and `loadTest` only say which rows they give.
  if (!meaning.folds && (meaning.fetches || meaning.learns == meaning.predicts)) return false;
  bool hasRow = false;
  const Trace::Act act = meaning.folds    ? Trace::Folded
                         : meaning.learns ? Trace::Learned
                                          : Trace::Predicted;
  for (const Operand& argument : arguments) {
    const Value rows = reach(d.reached(peek(argument), argument.route));
    d.note(act, rows);
    if (act == Trace::Predicted && meaning.scores) d.note(Trace::Evaluated, rows);
    hasRow |= dataOf(rows).cells && std::ranges::all_of(*rows->cells, [](const Cell& cell) {
                return cell.loops && !cell.layout;
              });
  }
  if (!hasRow || act != Trace::Predicted || meaning.scores) return false;
  for (const Operand& argument : arguments)
    for (const Cell& cell : cellsOf(d.flatten(d.reached(peek(argument), argument.route))))
      if (cell.loops == innermostLoop() && !cell.layout)
        d.trace.predictionLoops.insert(d.here.loop);
  return true;
}

/// A recursive call adds its arguments to those of the active one, which then runs again.
Operand Interpreter::callAgain(const Frame& active, const Operands& arguments) {
  Recursion& recursion = recursions_[active.site];
  recursion.arguments.resize(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Operand& known = recursion.arguments[i];
    const auto lasts = [&](Id target) {
      return std::ranges::none_of(frames_, [&](const Frame& frame) {
        return frame.site >= active.site &&
               memory[target].object - frame.base < frame.function->variables.size();
      });
    };
    const bool isKept = arguments[i].isPlace() &&
                        std::ranges::all_of(arguments[i].targets, lasts) &&
                        i < active.function->parameters &&
                        active.unit->types[active.function->variables[i].type].reference;
    Value given = isKept ? addressOf(arguments[i]) : load(arguments[i]);
    for (unsigned depth = d.depth; depth-- > active.depth;)
      given = d.close(given, depth, loopAt(depth), false);
    const Operand grown = isKept ? Operand{known.value, d.sets.unite(known.targets, given->targets),
                                           d.join(known.route, given->route)}
                                 : Operand{d.join(known.value, given), known.targets, known.route};
    recursion.hasGrown |= grown.value != known.value || grown.targets != known.targets;
    known = grown;
  }
  return {recursion.result};
}

Operand Interpreter::call(Definition callee, const Operands& arguments) {
  if (!isLive_) return {};
  return scored(callee.function->name, arguments, follow(callee, arguments));
}

Operand Interpreter::follow(Definition callee, const Operands& arguments) {
  const auto active = std::ranges::find(frames_, callee.function, &Frame::function);
  if (active != frames_.end()) return callAgain(*active, arguments);
  const Id site = d.site();
  const bool predictsRow = noteCall(callee.function->name, {arguments.data(), arguments.size()});
  if (frames_.size() > countedDepth && !frameObjects_.contains({site, callee.function}) &&
      ++contexts_[{frames_[countedDepth].site, callee.function}] > mostContexts &&
      callsOthers(callee.function->body))
    return callOpaque(callee, arguments);
  if (const Cost known = costs_[callee.function];
      known.work > costlyCall && (isOverBudget() || (d.work > ampleWork && !known.preparesRows)))
    return callOpaque(callee, arguments);
  if (d.work > mostWork) return giveUp(callee, arguments);
  const std::uint64_t work = d.work;
  const auto preparations = [&] { return d.trace.tables.size() + d.trace.applications.size(); };
  const std::size_t prepared = preparations();
  const Memory::Mark mark = memory.mark();
  Operands given = arguments;
  for (unsigned pass = 0;; ++pass) {
    auto found = recursions_.find(site);
    for (std::size_t i = 0;
         found != recursions_.end() && i < std::min(given.size(), found->second.arguments.size());
         ++i) {
      const Operand& more = found->second.arguments[i];
      if (more.isPlace() && !more.value && arguments[i].isPlace())
        given[i] = {nullptr, d.sets.unite(arguments[i].targets, more.targets),
                    d.join(arguments[i].route, more.route)};
      else if (more.isPlace() || more.value)
        given[i] = {d.join(load(arguments[i]), load(more))};
    }
    const Operand result = enter({.unit = callee.unit,
                                  .function = callee.function,
                                  .site = site,
                                  .predictsRow = predictsRow},
                                 given);
    Cost& cost = costs_[callee.function];
    cost = {std::max(cost.work, d.work - work), cost.preparesRows || preparations() > prepared};
    found = recursions_.find(site);
    if (found == recursions_.end()) return result;
    Recursion& recursion = found->second;
    const Value returned = d.join(recursion.result, load(result));
    const bool isSettled = !std::exchange(recursion.hasGrown, false) &&
                           std::exchange(recursion.result, returned) == returned;
    if (isSettled || pass == mostRecursionPasses || (pass && isOverBudget()) || d.work > mostWork)
      return folded(*this, result, arguments);
    recursion.result = returned;
    resume(mark, {{}});
  }
}

Operand Interpreter::callAny(const std::vector<std::pair<Definition, Operands>>& targets) {
  if (targets.size() == 1) return call(targets[0].first, targets[0].second);
  const Memory::Mark mark = memory.mark();
  std::vector<Changes> ends;
  std::optional<Operand> result;
  for (const auto& [callee, arguments] : targets) {
    memory.undo(mark);
    isLive_ = true;
    const Operand value = call(callee, arguments);
    if (!isLive_) continue;
    result = result ? either(*result, value) : value;
    ends.push_back(memory.since(mark));
  }
  isLive_ = !ends.empty();
  memory.joinAll(mark, ends);
  return result.value_or(Operand{});
}

Operand Interpreter::callNode(const Node& node) {
  const Operands arguments = evaluateAll(node.parts);
  at(node);
  std::vector<std::pair<Definition, Operands>> targets;
  const auto add = [&](Definition callee, const Operand& object) {
    if (!callee) return;
    const auto known = std::ranges::find(targets, callee, &decltype(targets)::value_type::first);
    if (known != targets.end())
      known->second[0].targets = d.sets.unite(known->second[0].targets, object.targets);
    else
      targets.emplace_back(callee, arguments).second[0] = object;
  };
  if (node.index == ir::Virtual) {
    const Operand& object = arguments[0];
    for (const Id name : dataOf(object.value).names)
      add(program_.overrider(d.textOf(name), node.name), object);
    for (const Id target : object.targets)
      for (const Id name : dataOf(memory.read(target)).names)
        add(program_.overrider(d.textOf(name), node.name),
            {nullptr, d.sets.of({target}), object.route});
    if (targets.empty())
      for (const Definition& each : program_.overriders(node.name)) add(each, object);
  }
  if (const Definition callee = program_.function(node.name); callee && targets.empty())
    return call(callee, arguments);
  return targets.empty() ? callUnread(node, arguments) : callAny(targets);
}

Operand Interpreter::construct(const Node& node, const Operand& place) {
  Operands arguments = evaluateAll(node.parts);
  at(node);
  store(place, blank(typeAt(node.type)));
  if (const Definition constructor = program_.function(node.name)) {
    arguments.insert(arguments.begin(), place);
    call(constructor, arguments);
  } else if (!arguments.empty()) {
    store(place, load(callUnread(node, arguments)));
  }
  return place;
}

Operand Interpreter::invoke(const Operand& given, Operands arguments) {
  const Operand callable =
      isLeaf(peek(given)) && dataOf(peek(given)).hasTargets ? dereference(load(given)) : given;
  std::vector<std::pair<Definition, Operands>> targets;
  for (const Id name : dataOf(peek(callable)).names) {
    Definition callee = program_.function(d.textOf(name));
    if (!callee) callee = program_.overrider(d.textOf(name), "operator()");
    if (!callee) continue;
    Operands& own = targets.emplace_back(callee, arguments).second;
    if (callee.function->isMethod && own.size() < callee.function->parameters)
      own.insert(own.begin(), callable);
    else if (callee.function->isMethod && isLeaf(peek(own[0])))
      own[0] = dereference(load(own[0]));
  }
  if (!targets.empty()) return callAny(targets);
  // A library's function object, such as a comparison or a trained model.
  Value result = nullptr;
  for (const Operand& argument : arguments) result = d.mix(result, reach(load(argument)));
  return {d.mix(result, reach(load(callable)))};
}

Operand Interpreter::callOverride(const std::string& method, const Operands& arguments) {
  std::vector<std::pair<Definition, Operands>> targets;
  for (const Id name : dataOf(peek(arguments[0])).names)
    if (const Definition callee = program_.overrider(d.textOf(name), method))
      targets.emplace_back(callee, arguments);
  return targets.empty() ? Operand{} : callAny(targets);
}

Operand Interpreter::callModel(const Node& node, const Node* object) {
  // `(isTest ? test : train).push_back(row)` is a branch with a call in each arm.
  if (!node.parts.empty() && object->op == Op::Choose && holdsRows(typeAt(object->type).kind))
    return branch(*object,
                  [&](bool holds) { return callModel(node, &object->parts[holds ? 1 : 2]); });
  const models::CallModel& model = catalog_.call(node.index);
  Operands arguments;
  for (const Node& part : node.parts)
    arguments.push_back(evaluate(arguments.empty() ? *object : part));
  if (!isLive_) return {};
  at(node);
  if (model.form == models::Form::Constructor)
    arguments.insert(arguments.begin(), {blank(typeAt(node.type))});
  const std::size_t first = model.form != models::Form::Function;
  const std::size_t named = first + model.parameters.size();
  while (arguments.size() < named)
    arguments.push_back({d.number(*model.parameters[arguments.size() - first].fallback)});
  if (model.variadic) {
    Value rest = nullptr;
    for (std::size_t i = named; i < arguments.size(); ++i)
      rest = d.withField(rest, d.nameOf(std::to_string(i - named)),
                         arguments[i].isPlace() ? addressOf(arguments[i], Data::Reference)
                                                : load(arguments[i]));
    arguments.resize(named);
    arguments.push_back({rest});
  }
  const Operand result = enter({frames_.back().unit, &model.function, &node, d.site()}, arguments);
  const ir::Type& type = typeAt(node.type);
  if (result.isPlace() || result.route || type.kind == TypeKind::View) return result;
  return {convert(result.value, type)};
}

} // namespace leakproof::lineage
