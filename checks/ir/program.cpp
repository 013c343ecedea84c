#include "checks/ir/program.h"

#include <algorithm>
#include <unordered_set>

namespace leakproof::ir {
namespace {

bool namesFunction(const Node& node) {
  return node.op == Op::Call || node.op == Op::Construct || node.op == Op::Function;
}

void addCallees(const Node& node, std::string_view self,
                std::unordered_set<std::string_view>& called) {
  if (namesFunction(node) && node.name != self) called.insert(node.name);
  for (const Node& part : node.parts) addCallees(part, self, called);
}

} // namespace

Program::Program(const std::vector<std::shared_ptr<const Unit>>& units) {
  for (const auto& unit : units) {
    for (const Function& function : unit->functions) {
      const Definition definition{unit.get(), &function};
      const auto [known, isNew] = functions_.emplace(function.key, definition);
      if (isNew) inOrder_.push_back(definition);
      // A header can parse in one unit and not in another.
      if (known->second.function->hasErrors && !function.hasErrors) known->second = definition;
    }
    for (const Global& global : unit->globals)
      globals_.emplace(global.key, Definition{unit.get(), &global.initialiser});
    for (const Override& each : unit->overrides)
      overrides_.emplace(std::pair<std::string_view, std::string_view>(each.method, each.record),
                         each.target);
  }
}

Definition Program::function(std::string_view key) const {
  const auto found = functions_.find(key);
  return found == functions_.end() ? Definition{} : found->second;
}

Definition Program::global(std::string_view key) const {
  const auto found = globals_.find(key);
  return found == globals_.end() ? Definition{} : found->second;
}

Definition Program::overrider(std::string_view record, std::string_view method) const {
  const auto found = overrides_.find({method, record});
  return found == overrides_.end() ? Definition{} : function(found->second);
}

std::vector<Definition> Program::overriders(std::string_view method) const {
  std::vector<Definition> all;
  for (auto each = overrides_.lower_bound({method, ""});
       each != overrides_.end() && each->first.first == method; ++each)
    if (const Definition target = function(each->second);
        target && !std::ranges::count(all, target))
      all.push_back(target);
  return all;
}

std::vector<std::string_view> Program::globalsOf(Definition entry) const {
  std::vector<std::string_view> order;
  std::unordered_set<const Function*> seen{entry.function};
  std::vector<const Function*> waiting{entry.function};
  const auto visit = [&](const auto& self, const Node& node) -> void {
    for (const Node& part : node.parts) self(self, part);
    if (node.op == Op::Global) {
      const Definition first = global(node.name);
      if (!first || !seen.insert(first.function).second) return;
      self(self, first.function->body);
      order.push_back(node.name);
    } else if (namesFunction(node)) {
      std::vector<Definition> targets = overriders(node.name);
      targets.push_back(function(node.name));
      for (const Definition& target : targets)
        if (target && seen.insert(target.function).second) waiting.push_back(target.function);
    }
  };
  while (!waiting.empty()) {
    const Function* next = waiting.back();
    waiting.pop_back();
    visit(visit, next->body);
  }
  return order;
}

std::vector<Definition> Program::entries() const {
  if (const Definition main = function(mainKey)) return {main};
  std::unordered_set<std::string_view> called;
  for (const Definition& each : inOrder_)
    addCallees(each.function->body, each.function->key, called);
  for (const auto& [call, target] : overrides_)
    if (called.contains(call.first)) called.insert(target);
  std::vector<Definition> roots;
  for (const Definition& each : inOrder_)
    if (each.function->isPublic && !called.contains(each.function->key)) roots.push_back(each);
  return roots;
}

} // namespace leakproof::ir
