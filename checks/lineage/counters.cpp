// The counters of a loop, as its text shows them, and the positions that they run through.
#include "checks/ir/alike.h"
#include "checks/lineage/interpreter.h"

namespace leakproof::lineage {
namespace {

using ir::Node;
using ir::Op;
using ir::Operator;

bool isVariable(const Node& node) {
  return node.op == Op::Local || node.op == Op::Global ||
         (node.op == Op::Field && node.parts.size() == 1 && node.parts[0].op == Op::Local);
}

void addAssignments(const Node& node, std::vector<const Node*>& all) {
  if (node.op == Op::Assign && isVariable(node.parts[0])) all.push_back(&node);
  for (const Node& part : node.parts) addAssignments(part, all);
}

/// The first subscript by the variable, or null.
const Node* subscriptBy(const Node& node, const Node& variable) {
  const auto isIt = [&](const Node& part) {
    return areAlike(unconverted(part).op == Op::Assign ? unconverted(part).parts[0] : part,
                    variable);
  };
  if ((node.op == Op::Index ||
       (node.op == Op::Model && (node.name == "operator[]" || node.name == "at"))) &&
      node.parts.size() > 1 && isIt(node.parts.back()))
    return &node;
  for (const Node& part : node.parts)
    if (const Node* found = subscriptBy(part, variable)) return found;
  return nullptr;
}

/// Whether one arm of a branch sets the variable back to a constant, and steps another on.
bool wraps(const Node& node, const Node& variable) {
  if (node.op == Op::Loop) return false;
  for (std::size_t arm = 1; node.op == Op::If && arm < node.parts.size(); ++arm) {
    bool resets = false, steps = false;
    for (const Node& each : node.parts[arm].parts) {
      if (each.op != Op::Assign) continue;
      const bool isIt = areAlike(each.parts[0], variable);
      resets |=
          isIt && each.operation == Operator::None && unconverted(each.parts[1]).op == Op::Number;
      steps |= !isIt && each.operation == Operator::Add;
    }
    if (resets && steps) return true;
  }
  return std::ranges::any_of(node.parts, [&](const Node& part) { return wraps(part, variable); });
}

void addBound(const Node& condition, Counter& counter) {
  const Node& test = unconverted(condition);
  if (test.op != Op::Binary || counter.bound) return;
  if (test.operation == Operator::And)
    for (const Node& part : test.parts) addBound(part, counter);
  if (test.operation < Operator::Less || test.operation > Operator::NotEqual) return;
  for (const std::size_t side : {0, 1})
    if (areAlike(test.parts[side], *counter.variable)) {
      counter.bound = &test.parts[1 - side];
      counter.isInclusive =
          test.operation == Operator::LessEqual || test.operation == Operator::GreaterEqual;
    }
}

/// The stretch from one position up to another that a counter runs through, in either direction.
std::pair<Term, Term> stretchOf(Terms& terms, const Counter& counter, Term first, Term last) {
  const Term one = terms.of(1.0);
  if (!counter.rises)
    return {counter.isInclusive ? last : terms.add(last, one), terms.add(first, one)};
  return {first, counter.isInclusive ? terms.add(last, one) : last ? last : anyTerm};
}

} // namespace

/// A counter is stepped at one place: in the loop's head, or anywhere if the condition bounds it.
const std::vector<Counter>& Interpreter::countersOf(const Node& loop) {
  const auto [entry, isNew] = counters_.try_emplace(&loop);
  if (!isNew) return entry->second;
  std::vector<const Node*> all;
  addAssignments(loop.parts[2], all);
  const std::size_t inHead = all.size();
  addAssignments(loop.parts[1], all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Node& variable = all[i]->parts[0];
    if (isStep(*all[i]) && wraps(loop.parts[1], variable) && subscriptBy(loop.parts[1], variable)) {
      entry->second.push_back({.variable = &variable, .isColumn = true});
      continue;
    }
    const auto same = [&](const Node* other) { return areAlike(other->parts[0], variable); };
    if (!isStep(*all[i]) || std::find_if(all.begin(), all.end(), same) != all.begin() + i ||
        (i >= inHead && std::ranges::count_if(all, same) > 1))
      continue;
    const Node& stride = unconverted(all[i]->parts[1]);
    Counter counter{&variable, nullptr, all[i]->operation == Operator::Add, false,
                    stride.op != Op::Number || stride.number != 1 ? &stride : nullptr};
    addBound(loop.parts[0], counter);
    if (i < inHead || counter.bound) entry->second.push_back(counter);
  }
  return entry->second;
}

/// The container through which a counter, or an iterator, moves from its start.
Operand Interpreter::listWalkedBy(const Node& body, const Counter& counter) {
  if (!counter.rises || counter.stride) return {};
  Value start = valueOf(*counter.variable);
  if (!dataOf(start).hasTargets) {
    const Node* subscript = subscriptBy(body, *counter.variable);
    if (!subscript || d.terms.constant(dataOf(start).term) != 0) return {};
    const Node& list =
        subscript->parts[0].op == Op::Decay ? subscript->parts[0].parts[0] : subscript->parts[0];
    return isVariable(list) ? evaluate(list) : Operand{};
  }
  const Operand first = dereference(start);
  if (first.targets.size() != 1 || !isAtStart(first)) return {};
  const Id whole = memory[*first.targets.begin()].parent;
  return whole ? Operand{nullptr, d.sets.of({whole})} : Operand{};
}

/// Whether a loop's condition counts folds, and not the rows of one.
bool Interpreter::namesFolds(const Node& condition) {
  const Node& test = unconverted(condition);
  return test.op == Op::Binary && std::ranges::any_of(test.parts, [&](const Node& each) {
           const Meaning& meaning = d.meaning(nameAt(nameOf(each)));
           return meaning.folds && !meaning.sizes;
         });
}

/// `for (i = column; i < cells; i += width)` walks down one column of a flat table.
std::optional<Data> Interpreter::downColumn(const Counter& counter, const Data& first, Term last) {
  const Symbol* column = d.terms.symbol(first.term);
  if (!counter.stride || !column || column->kind != Symbol::Counter || !counter.rises ||
      counter.stride->op == Op::Call || column->second != dataOf(valueOf(*counter.stride)).term)
    return std::nullopt;
  const Mask bit = Mask{1} << d.depth;
  const Term row =
      d.terms.of({Symbol::Counter, d.depth, d.terms.of(0.0), d.terms.divide(last, column->second)});
  return Data{.term = d.terms.add(d.terms.multiply(row, column->second), first.term),
              .loops = bit | first.loops,
              .major = bit};
}

/// Adds the counter's value during the loop and after it. Says whether the loop may run.
bool Interpreter::count(const Counter& counter, Changes& during, Changes& after) {
  const Set targets = evaluate(*counter.variable).targets;
  if (targets.size() != 1 || memory[*targets.begin()].kind != Location::Object) return true;
  const Id object = memory[*targets.begin()].object;
  if (memory.object(object).isMany) return true;
  if (counter.isColumn) {
    during.emplace_back(object, anything());
    after.emplace_back(object, anything());
    return true;
  }
  const Value start = memory.object(object).value;
  const Value bound = counter.bound ? valueOf(*counter.bound) : anything();
  const bool points = dataOf(start).hasTargets;
  if (!start || !d.isCount(start) || !isLeaf(start) ||
      (points && orEmpty(start->route).steps.empty()))
    return true;
  const auto positionOf = [&](Value value) -> const Data& {
    const auto& steps = orEmpty(dataOf(value).route).steps;
    return !points ? dataOf(value) : steps.empty() ? *anything() : dataOf(steps.back().position);
  };
  const auto put = [&](Changes& changes, const Data& position) {
    Value value = d.make(position);
    if (points) {
      Route route = *start->route;
      route.steps.back().position = value;
      value = d.with(start, [&](Data& data) { data.route = d.make(route); });
    }
    changes.emplace_back(object, value);
  };
  const Data &first = positionOf(start), &last = positionOf(bound);
  const auto [from, to] = stretchOf(d.terms, counter, first.term, last.term);
  if (!last.hasCells && d.terms.constant(from) && d.terms.constant(to) &&
      d.terms.constant(to) <= d.terms.constant(from) && !points &&
      unconverted(*counter.bound).op != Op::Model)
    return false;
  if (const auto position = downColumn(counter, first, last.term)) {
    put(during, *position);
    put(after, {.term = anyTerm});
    return true;
  }
  const Mask bit = Mask{1} << d.depth;
  const auto share = static_cast<std::uint16_t>((counter.rises ? last : first).flags & Data::Share);
  put(during, {.flags = share,
               .term = d.terms.of({Symbol::Counter, d.depth, from, to}),
               .loops = bit | (first.major & first.loops),
               .major = first.major | (counter.stride && !counter.bound ? bit : 0),
               .numbers = first.numbers});
  put(after, {.flags = share, .term = counter.rises ? to : from});
  return true;
}

} // namespace leakproof::lineage
