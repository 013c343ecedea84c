// Branches and jumps.
#include "checks/ir/control.h"
#include "checks/lineage/interpreter.h"

#include <bit>

namespace leakproof::lineage {

using ir::Node;
using ir::Op;

void Interpreter::setGuards(std::size_t count) {
  guards_.resize(count);
  d.branch = guards_.empty() ? 0 : guards_.back().site;
  d.forks.clear();
  // A test in a loop of its own function, as for each column, is no flag that spares a whole fit.
  const auto isRepeated = [&](const Site& test) {
    return test.loop && d.trace.sites[test.loop].caller == test.caller;
  };
  for (const Guard& guard : guards_)
    if (!guard.lingers && !dataOf(guard.condition).hasCells &&
        !isRepeated(d.trace.sites[guard.site]))
      d.forks.push_back(guard.site);
}

/// A test on a row's number deals rows out. One on its cells is taken to be part of a computation.
Guard Interpreter::guardFor(const Node& node, Value condition, bool holds) {
  at(node);
  Guard guard{condition, 0, d.site()};
  const Data& test = dataOf(condition);
  guard.loops = test.loops;
  if (node.operation == ir::Operator::Equal || node.operation == ir::Operator::NotEqual)
    guard.isEqual = holds == (node.operation == ir::Operator::Equal);
  guard.choice = Hash()(&node) << 1 | holds;
  guard.openLoops = openLoops();
  if (!test.loops || (test.hasStatistics && !d.isCount(condition))) return guard;
  if (const Symbol* below = d.terms.symbol(test.term);
      below && below->kind == Symbol::Below && !test.hasCells &&
      !(test.flags & (Data::Random | Data::Dealt))) {
    const bool isHead = holds == (d.terms.sum(test.term).parts[0].second > 0);
    if (d.terms.constant(below->first).value_or(3) <= 2) return guard;
    const Value bound = d.make(
        Data{.flags = std::uint16_t(test.is(Data::Cuts) ? Data::Share : 0), .term = below->first});
    const Set numbers =
        d.pickRange(isHead ? d.number(0.0) : bound, isHead ? bound : anything(), noTerm).numbers;
    if (!numbers.empty()) guard.numbers = *numbers.begin();
  } else if (!readsCells(condition) && (test.flags & (Data::Cuts | Data::Random | Data::Dealt))) {
    const bool comparesCounters =
        std::popcount(test.loops) == 2 && !(test.flags & (Data::Random | Data::Dealt)) &&
        node.operation == (holds ? ir::Operator::NotEqual : ir::Operator::Equal);
    guard.numbers =
        d.rowSets.narrow(0, {.kind = comparesCounters ? Selection::AllButOne : Selection::Other,
                             .isCut = true,
                             .name = guard.choice});
    guard.loops = comparesCounters ? std::bit_floor(test.loops) : test.loops;
  }
  return guard;
}

void Interpreter::resume(Memory::Mark mark, std::vector<Changes> states) {
  if (states.empty()) return;
  if (isLive_) states.push_back(memory.since(mark));
  memory.joinAll(mark, states);
  isLive_ = true;
}

Operand Interpreter::branch(const Node& node, const std::function<Operand(bool)>& run) {
  const Node& test = node.parts[0];
  const Value condition = d.flatten(valueOf(test));
  if (!isLive_) return {};
  if (const auto known = d.truthOf(condition)) return run(*known);

  const Memory::Mark mark = memory.mark();
  const std::size_t outer = guards_.size();
  std::vector<Changes> ends;
  std::vector<Guard> lingering;
  std::optional<Operand> result;
  for (const bool holds : {true, false}) {
    memory.undo(mark);
    isLive_ = true;
    guards_.push_back(guardFor(test, condition, holds));
    const Op other = node.parts[holds ? 2 : 1].op;
    guards_.back().isAlone = other == Op::Nothing || other == Op::Number;
    setGuards(outer + 1);
    Operand value = run(holds);
    if (isLive_) {
      // Two rows that one test chooses between lie on two sides.
      if (guards_[outer].numbers && value.isPlace() && dataOf(peek(value)).allLoops &&
          (isLeaf(peek(value)) || !orEmpty(value.route).steps.empty()))
        value = {load(value)};
      result = result ? either(*result, value) : value;
      ends.push_back(memory.since(mark));
      lingering.assign(guards_.begin() + outer, guards_.end());
    }
    setGuards(outer);
  }
  isLive_ = !ends.empty();
  memory.joinAll(mark, ends);
  if (ends.size() == 1 && hasJumped_) {
    for (Guard& guard : lingering) guard.lingers = true;
    guards_.insert(guards_.end(), lingering.begin(), lingering.end());
    setGuards(guards_.size());
  }
  if (!result) return {};
  if (const Value value = result->value; !result->isPlace() && !result->route && value &&
                                         isLeaf(value) && !value->hasCells && !value->hasTargets)
    return {d.with(d.join(value, d.steering(condition)),
                   [&](Data& data) { data.loops |= dataOf(condition).loops; })};
  return *result;
}

/// The handlers start from each `throw`, or from the start of the block if a library throws.
void Interpreter::attempt(const Node& node) {
  const Memory::Mark mark = memory.mark();
  const std::size_t outer = guards_.size();
  attempts_.push_back({d.depth, {.mark = mark}});
  evaluate(node.parts[2]);
  setGuards(outer);
  std::vector<Changes> throws = std::move(attempts_.back().second.breaks), ends;
  attempts_.pop_back();
  if (isLive_) ends.push_back(memory.since(mark));
  if (isLive_ || throws.empty()) throws.emplace_back();
  memory.joinAll(mark, throws);
  isLive_ = true;
  guards_.push_back(guardFor(node.parts[0], anything(), true));
  setGuards(outer + 1);
  evaluate(node.parts[1]);
  setGuards(outer);
  resume(mark, std::move(ends));
}

void Interpreter::choose(const Node& node) {
  const Value subject = valueOf(node.parts[0]);
  const auto constant = d.truthOf(subject) ? d.terms.constant(subject->term) : std::nullopt;
  const auto matches = [&](const Node& label) {
    return label.op == Op::Case && !label.parts.empty() &&
           d.terms.constant(dataOf(valueOf(label.parts[0])).term) == constant;
  };
  const auto statements = std::span(node.parts).subspan(1);
  const auto match = constant ? std::ranges::find_if(statements, matches) : statements.end();
  const Memory::Mark mark = memory.mark();
  const std::size_t outer = guards_.size();
  jumps_.push_back({mark});
  bool hasDefault = false;
  isLive_ = false;
  for (auto each = statements.begin(); each != statements.end(); ++each) {
    if (each->op != Op::Case) {
      evaluate(*each);
      continue;
    }
    hasDefault |= each->parts.empty();
    if (constant && (match == statements.end() ? !each->parts.empty() : each != match)) continue;
    resume(mark, {{}});
    setGuards(outer);
    if (!constant) guards_.push_back(guardFor(*each, d.flatten(subject), true));
    setGuards(guards_.size());
  }
  if (!hasDefault && match == statements.end()) jumps_.back().breaks.emplace_back();
  resume(mark, std::move(jumps_.back().breaks));
  jumps_.pop_back();
  setGuards(outer);
}

void Interpreter::jump(const Node& node) {
  if (node.op == Op::Return) {
    Operand result = node.parts.empty() ? Operand{} : evaluate(node.parts[0]);
    if (!isLive_) return;
    Frame& frame = frames_.back();
    const ir::Type& type = typeAt(frame.function->result);
    const auto isLocal = [&](Id target) {
      return memory[target].object - frame.base < frame.function->variables.size();
    };
    if (!(type.reference || type.kind == ir::TypeKind::View) ||
        std::ranges::any_of(result.targets, isLocal))
      result = {convert(load(result), type)};
    if (guards_.size() > frame.guards && !result.isPlace() && result.value &&
        isLeaf(result.value) && !result.value->hasCells && !result.value->hasTargets)
      result.value =
          d.with(d.join(result.value, d.steering(guards_.back().condition)),
                 [&](Data& data) { data.loops |= dataOf(guards_.back().condition).loops; });
    frame.returns.push_back({memory.since(frame.mark), result});
  } else if (node.op != Op::Stop) {
    const auto target = std::find_if(jumps_.rbegin(), jumps_.rend(), [&](const Jumps& each) {
      return each.isLoop || node.op == Op::Break;
    });
    if (target != jumps_.rend())
      (node.op == Op::Break ? target->breaks : target->continues)
          .push_back(memory.since(target->mark));
  } else if (node.index == ir::throws && !attempts_.empty()) {
    auto& [outer, target] = attempts_.back();
    for (auto& [object, value] : target.breaks.emplace_back(memory.since(target.mark)))
      for (unsigned depth = d.depth; depth-- > outer;)
        value = d.close(value, depth, loopAt(depth), true);
  }
  hasJumped_ = node.op != Op::Stop;
  isLive_ = false;
}

} // namespace leakproof::lineage
