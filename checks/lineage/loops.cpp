// Loops: the fixed point, and those that are read another way.
#include "checks/ir/control.h"
#include "checks/lineage/interpreter.h"

namespace leakproof::lineage {
namespace {

using ir::Node;

/// The lattice is finite but tall. What still grows after this many passes is recorded as a loss.
constexpr unsigned mostPasses = 24;
/// After this many nodes under one outermost loop, which is then a training, its inner loops get
/// one pass and its costly calls are one opaque step.
constexpr std::uint64_t loopBudget = 150'000;
constexpr unsigned mostRestarts = 2;
constexpr unsigned deepestLoop = 30;
/// To load, to prepare and to train may each be a choice of its own.
constexpr unsigned menuTurns = 3;

} // namespace

/// One iteration from the present state. Gives the changes at its end, if that is reached.
std::optional<Changes> Interpreter::iterate(const Node& node, const Changes& counters,
                                            Memory::Mark mark) {
  Jumps& jumps = jumps_.back();
  jumps.breaks.clear();
  jumps.continues.clear();
  loops_.back().iterationStart = ++clock_;
  isLive_ = true;
  const Value condition = valueOf(node.parts[0]);
  if (d.truthOf(condition) == false) {
    jumps.breaks.push_back(memory.since(mark));
    return std::nullopt;
  }
  evaluate(node.parts[1]);
  setGuards(loops_.back().guards);
  resume(mark, std::move(jumps.continues));
  evaluate(node.parts[2]);
  setGuards(loops_.back().guards);
  if (!isLive_) return std::nullopt;
  const Id first = frames_.back().base + node.index;
  for (Id local = 0; local < node.number; ++local) memory.set(first + local, nullptr);
  for (const auto& [object, last] : counters) memory.set(object, last);
  return memory.since(mark);
}

/// Adds what an iteration wrote to the loop's invariant, and says whether that had it all. The
/// state is that at the loop's head.
bool Interpreter::settle(Invariant& invariant, const Changes& counters, const Changes& end,
                         bool mayRestart) {
  const unsigned depth = d.depth - 1;
  const auto isCounter = [&](Id object) {
    return std::ranges::count(counters, object, &Changes::value_type::first);
  };
  bool isSettled = true;
  for (const auto& [object, value] : end)
    if (const Value head = memory.object(object).value;
        !isCounter(object) && d.varying(head, value, Mask{1} << depth) != head) {
      Value& sample = invariant.varying[object];
      isSettled &= d.isAtMost(value, sample);
      sample = d.join(sample, value);
    }
  // What was stored at a position that seemed fixed is of no use.
  if (!isSettled && mayRestart) {
    invariant.carried.clear();
    invariant.attempt = loops_.back().attempt = ++clock_;
    return false;
  }
  for (const auto& [object, value] : end) {
    if (isCounter(object)) continue;
    const Value head = memory.object(object).value;
    const Value next = d.close(value, depth, loops_.back().site, false);
    if (d.isAtMost(next, head)) continue;
    Value& carried = invariant.carried[object];
    isSettled &= d.isAtMost(next, carried);
    carried = d.join(carried, next);
  }
  return isSettled;
}

bool Interpreter::isOverBudget() const { return d.depth && d.work - workBeforeLoop_ > loopBudget; }

void Interpreter::closeAll(Changes& changes) {
  for (auto& change : changes)
    change.second = d.close(change.second, d.depth - 1, loops_.back().site, true);
}

/// Rows that are scored in a loop over folds went into it as they were before the loop.
void Interpreter::noteFolds(Id loop) {
  auto inside = d.trace.acts;
  std::erase_if(inside, [&](const auto& act) {
    Id around = d.trace.sites[act.second.site].loop;
    while (around && around != loop) around = d.trace.sites[around].loop;
    return !around;
  });
  if (std::ranges::none_of(inside,
                           [](const auto& act) { return act.first.second == Trace::Scored; }))
    return;
  for (const auto& [key, event] : inside) {
    Id rows = key.first;
    while (d.rowSets[rows].depth && d.rowSets[rows].site > loop) rows = d.rowSets[rows].parent;
    if (d.rowSets[rows].site > loop || key.second == Trace::Used) continue;
    Event& folded = d.trace.acts.try_emplace({rows, Trace::Folded}, loop).first->second;
    folded.fits = d.sets.unite(folded.fits, d.sets.where(event.fits, [&](Id fit) {
      return d.trace.statistics[fit].site < loop;
    }));
  }
}

/// Each turn is run as straight code, so that what a menu's choice loads is a table like any other.
void Interpreter::runTurns(const Node& node, unsigned turns,
                           const std::function<void(unsigned)>& start) {
  const Memory::Mark mark = memory.mark();
  const std::size_t guards = guards_.size();
  jumps_.push_back({mark, true});
  for (unsigned turn = 0; turn < turns && isLive_; ++turn) {
    if (start) start(turn);
    evaluate(node.parts[0]);
    evaluate(node.parts[1]);
    setGuards(guards);
    resume(mark, std::exchange(jumps_.back().continues, {}));
    evaluate(node.parts[2]);
  }
  resume(mark, std::move(jumps_.back().breaks));
  jumps_.pop_back();
}

/// A loop over a list of the sides, as in `for (auto* part : {&train, &test})`, is run for each
/// in turn, so that what it makes of one is not taken to shape the other.
bool Interpreter::runForEachSide(const Node& node) {
  const auto& counters = countersOf(node);
  if (d.depth || counters.size() != 1) return false;
  const Operand list = listWalkedBy(node.parts[1], counters[0]);
  const Fields items = fieldsOf(peek(list));
  if (!isContainer(peek(list)) || d.terms.constant(peek(list)->lengths[0]) != items.size())
    return false;
  std::set<Role> roles;
  for (const auto& [name, item] : items)
    if (const Cells& cells = cellsOf(reach(item)); !cells.empty())
      roles.insert(d.rowSets[cells[0].rows].role);
  if (roles.size() < 2) return false;
  const Operand counter = evaluate(*counters[0].variable);
  const bool points = dataOf(peek(counter)).hasTargets;
  runTurns(node, items.size(), [&](unsigned turn) {
    invariants_.clear();
    const Value position = d.number(double(turn));
    store(counter, points ? addressOf(index(list, position, false)) : position);
  });
  return true;
}

void Interpreter::loop(const Node& node) {
  if (d.assumed.menus.contains(&node)) return runTurns(node, menuTurns);
  if (runForEachSide(node)) return;
  if (node.operation == ir::runsFirst && d.truthOf(valueOf(node.parts[0])) == false)
    runTurns(node, 1);
  const Id site = d.site();
  if (d.depth == deepestLoop) {
    d.trace.isCutShort = true;
    d.lose(nullptr,
           "the loops here are nested too deeply; check the pipeline from a smaller program");
    return;
  }
  const Mask bit = Mask{1} << d.depth;
  Changes during, after;
  for (const Counter& counter : countersOf(node))
    if (isLive_ && !count(counter, during, after)) return;
  if (!isLive_) return;

  Invariant& invariant = invariants_[site];
  const std::uint64_t outer = loops_.empty() ? 0 : loops_.back().attempt;
  if (!invariant.attempt || invariant.outerAttempt != outer) {
    invariant.carried.clear();
    std::tie(invariant.outerAttempt, invariant.attempt) = std::pair(outer, ++clock_);
  }
  const Memory::Mark mark = memory.mark();
  const std::size_t returns = frames_.back().returns.size();
  const Id outerLoop = std::exchange(d.here.loop, site);
  loops_.push_back({site, 0, invariant.attempt, guards_.size()});
  jumps_.push_back({mark, true});
  if (d.depth++ == 0) workBeforeLoop_ = d.work;

  const auto goToHead = [&] {
    memory.undo(mark);
    for (const auto& [object, sample] : invariant.varying)
      memory.set(object, d.varying(memory.object(object).value, sample, bit));
    for (const auto& [object, carried] : invariant.carried)
      memory.set(object, d.join(memory.object(object).value, carried));
    for (const auto& [object, counter] : during) memory.set(object, counter);
  };
  std::optional<Changes> end;
  for (unsigned pass = 0;; ++pass) {
    goToHead();
    frames_.back().returns.resize(returns);
    end = iterate(node, after, mark);
    if (!end) break;
    goToHead();
    if (settle(invariant, during, *end, pass < mostRestarts && !isOverBudget())) break;
    if (isOverBudget() && (pass > 0 || d.depth > 1)) break;
    if (pass < mostPasses) continue;
    at(node);
    d.lose(nullptr, "the analysis of this loop did not settle");
    break;
  }

  // A loop is taken to run at least once, so what it overwrites is gone.
  std::vector<Changes> exits = std::move(jumps_.back().breaks);
  if (end) exits.push_back(std::move(*end));
  for (Changes& exit : exits) closeAll(exit);
  for (Exit& exit : std::span(frames_.back().returns).subspan(returns)) {
    closeAll(exit.changes);
    exit.result.value = d.close(exit.result.value, d.depth - 1, site, true);
    exit.result.route =
        dataOf(d.close(d.make(Data{.route = exit.result.route}), d.depth - 1, site, true)).route;
  }
  --d.depth;
  jumps_.pop_back();
  loops_.pop_back();
  d.here.loop = outerLoop;
  isLive_ = !exits.empty();
  memory.joinAll(mark, exits);
  if (!frames_.back().modelCall && namesFolds(node.parts[0])) noteFolds(site);
}

} // namespace leakproof::lineage
