#include "checks/lineage/comments.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace leakproof::lineage {
namespace {

using ir::Node;
using ir::Op;
using Names = std::set<std::string>;

/// The variable or field that an expression is, or is a part of.
std::string rootOf(const ir::Function& function, const Node& node) {
  if (node.op == Op::Local) return function.variables[node.index].name;
  if (node.op == Op::Field) return node.name;
  if (node.op == Op::Global)
    return node.name.substr(node.name.rfind('@') + 1,
                            node.name.find('|') - node.name.rfind('@') - 1);
  return node.parts.empty() ? "" : rootOf(function, node.parts[0]);
}

/// What the line declares, and apart from that what it assigns or appends to.
void addNames(const ir::Function& function, const Node& node, std::uint32_t line, Names& declared,
              Names& changed) {
  if (node.where.line == line && node.op == Op::Declare &&
      !function.variables[node.index].name.empty() &&
      !function.variables[node.index].name.starts_with("__"))
    declared.insert(function.variables[node.index].name);
  if (node.where.line == line && changed.empty() &&
      (node.op == Op::Assign || node.op == Op::Model) && !node.parts.empty())
    if (const std::string name = rootOf(function, node.parts[0]); !name.empty())
      changed.insert(name);
  for (const Node& part : node.parts) addNames(function, part, line, declared, changed);
}

bool mentions(const ir::Function& function, const Node& node, const std::string& name) {
  const bool isNamed = node.op == Op::Local || node.op == Op::Field || node.op == Op::Global;
  return (isNamed && rootOf(function, node) == name) ||
         std::ranges::any_of(node.parts,
                             [&](const Node& part) { return mentions(function, part, name); });
}

} // namespace

Comments::Comments(const Units& units) {
  for (const auto& unit : units)
    for (const ir::RoleComment& comment : unit->roles) add(*unit, comment);
}

void Comments::add(const ir::Unit& unit, const ir::RoleComment& comment) {
  const ir::Location& where = comment.where;
  bool isPlaced = false, isInFunction = false;
  const auto place = [&](const ir::Function& function, const std::string& scope) {
    Names declared, changed;
    addNames(function, function.body, comment.line, declared, changed);
    const Names& names = declared.empty() ? changed : declared;
    const bool isKnown =
        std::ranges::count(function.variables, comment.variable, &ir::Variable::name) ||
        mentions(function, function.body, comment.variable);
    if (comment.variable.empty() ? names.size() != 1 : !isKnown) return;
    roles_[{scope, comment.variable.empty() ? *names.begin() : comment.variable}] = comment.role;
    isPlaced = true;
  };
  for (const ir::Function& function : unit.functions)
    if (function.where.file == where.file && comment.line >= function.where.line &&
        where.begin < function.where.end) {
      isInFunction = true;
      place(function, function.key);
    }
  for (const ir::Global& global : unit.globals)
    if (global.initialiser.where.file == where.file) place(global.initialiser, "");
  if (isPlaced) return;
  if (!isInFunction && !comment.variable.empty())
    roles_[{"", comment.variable}] = comment.role;
  else
    unplaced.push_back(
        {{unit.files[where.file], where.line, where.column, where.begin, where.end},
         comment.variable.empty()
             ? "this comment does not say which variable it is for; write its name after the role"
             : fmt::format("this comment is for '{}', which its function does not use",
                           comment.variable),
         true});
}

std::optional<ir::Role> Comments::roleOf(const ir::Function& function,
                                         const std::string& variable) const {
  if (roles_.empty()) return std::nullopt;
  auto found = roles_.find({function.key, variable});
  if (found == roles_.end()) found = roles_.find({"", variable});
  return found == roles_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace leakproof::lineage
