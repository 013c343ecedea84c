#include "checks/fix/code.h"

#include "checks/models/catalog.h"

#include <algorithm>
#include <array>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

void collect(Path& path, Op op, std::vector<Path>& found) {
  if (path.back()->op == op) found.push_back(path);
  for (const Node& part : path.back()->parts) {
    path.push_back(&part);
    collect(path, op, found);
    path.pop_back();
  }
}

/// The variables that a place may be a part of.
Variables rootsOf(const Node& place) {
  if (place.op == Op::Local) return {place.index};
  if (place.parts.empty()) return {};
  if (place.op != Op::Choose) return rootsOf(place.parts[0]);
  Variables roots = rootsOf(place.parts[1]);
  roots.merge(rootsOf(place.parts[2]));
  return roots;
}

/// What is done with the variable, or with a field of it.
const Node* userOf(const Path& use) {
  const auto user = std::find_if(use.rbegin() + 1, use.rend(), [](const Node* node) {
    return node->op != Op::Field && node->op != Op::Address && node->op != Op::Dereference;
  });
  return user == use.rend() ? nullptr : *user;
}

} // namespace

std::vector<Path> find(const Node& root, Op op) {
  std::vector<Path> found;
  Path path{&root};
  collect(path, op, found);
  return found;
}

std::vector<Path> usesOf(const Node& root, Variable variable) {
  std::vector<Path> uses = find(root, Op::Local);
  std::erase_if(uses, [&](const Path& use) { return use.back()->index != variable; });
  return uses;
}

Variables outerVariables(const Node& statement) {
  Variables variables;
  for (const Path& use : find(statement, Op::Local)) variables.insert(use.back()->index);
  for (const Path& own : find(statement, Op::Declare)) variables.erase(own.back()->index);
  return variables;
}

const Node* declarationIn(const Node& root, Variable variable) {
  for (const Path& path : find(root, Op::Declare))
    if (path.back()->index == variable) return path.back();
  return nullptr;
}

const std::string& Code::nameOf(Variable variable) const {
  return definition.function->variables[variable].name;
}

const ir::Type& Code::typeOf(Variable variable) const {
  return definition.unit->types[definition.function->variables[variable].type];
}

bool Code::holdAlike(const ir::Type& a, const ir::Type& b) const {
  const auto isContainer = [](const ir::Type& type) {
    return type.kind == ir::TypeKind::Matrix ||
           (type.kind == ir::TypeKind::Sequence && type.rows < 0 && type.tag != "c-array" &&
            type.name != "std::span");
  };
  const bool owns = isContainer(a) || (a.kind == ir::TypeKind::Record && !a.fields.empty() &&
                                       std::ranges::all_of(a.fields, [&](const ir::Field& field) {
                                         const ir::Type& part = definition.unit->types[field.type];
                                         return isContainer(part) && !part.reference;
                                       }));
  return owns && std::tie(a.kind, a.name, a.element, a.rows, a.columns, a.isRowMajor) ==
                     std::tie(b.kind, b.name, b.element, b.rows, b.columns, b.isRowMajor);
}

const Node& Code::effectsOf(const Node& call) const {
  return catalog.call(call.index).function.body;
}

std::size_t Code::effectsAmong(const Node& call, Names names) const {
  if (call.op != Op::Model) return 0;
  return std::ranges::count_if(find(effectsOf(call), Op::Primitive), [&](const Path& path) {
    return std::ranges::count(names, path.back()->name) > 0;
  });
}

bool Code::hasOnly(const Node& call, Names names) const {
  const std::size_t count = effectsAmong(call, names);
  return count > 0 && count == find(effectsOf(call), Op::Primitive).size();
}

Variables Code::changedBy(const Node& call) const {
  Variables changed;
  if (call.op == Op::Model) {
    if (catalog.call(call.index).form == models::Form::Constructor) return {};
    changed = writtenBy(effectsOf(call));
  } else {
    for (Variable i = 0; i < 32; ++i)
      if (static_cast<std::uint32_t>(call.number) >> i & 1) changed.insert(i);
  }
  std::erase_if(changed, [&](Variable i) { return i >= call.parts.size(); });
  return changed;
}

Variables Code::writtenBy(const Node& statement) const {
  static constexpr std::array changing{"append", "insert",  "erase", "resize", "sort",
                                       "load",   "shuffle", "swap",  "rebind"};
  Variables written;
  for (const Path& path : find(statement, Op::Assign))
    written.merge(rootsOf(path.back()->parts[0]));
  for (const Path& path : find(statement, Op::Primitive))
    if (std::ranges::count(changing, path.back()->name))
      written.merge(rootsOf(path.back()->parts[0]));
  for (const Op op : {Op::Call, Op::Unknown, Op::Model})
    for (const Path& path : find(statement, op))
      for (const Variable i : changedBy(*path.back()))
        written.merge(rootsOf(path.back()->parts[i]));
  for (const Path& own : find(statement, Op::Declare)) written.erase(own.back()->index);
  if (statement.op == Op::Declare) written.insert(statement.index);
  return written;
}

bool Code::measures(const Path& use) const {
  const Node* call = userOf(use);
  if (!call || definition.unit->types[call->type].kind != ir::TypeKind::Integer ||
      !changedBy(*call).empty())
    return false;
  if (call->op != Op::Call) return hasOnly(*call, {"size", "cells"});
  // A table's own `size()`.
  const ir::Definition callee = program.function(call->name);
  return callee && call->parts.size() == 1 && call->index == ir::Direct &&
         find(callee.function->body, Op::Call).empty() &&
         !Code{callee, program, catalog}.touches(callee.function->body, 0);
}

bool Code::onlySizes(const Path& use) const {
  if (measures(use)) return true;
  if (!userOf(use)) return false;
  const Node& call = *userOf(use);
  if (call.op != Op::Model || !std::ranges::count(use, call.parts.data())) return false;
  const Node& effects = effectsOf(call);
  return hasOnly(call, {"resize", "filled", "blank", "mix"}) ||
         std::ranges::all_of(effects.parts,
                             [](const Node& each) { return each.op == Op::Nothing; });
}

bool Code::makesAlias(const Path& use, int depth) const {
  if (measures(use) || use.size() < 2) return false;
  const Node& parent = *use[use.size() - 2];
  // A method names its object by address.
  const bool isThis = definition.function->isMethod && use.back()->index == 0;
  if (parent.op == Op::Address && !isThis) return true;
  if (parent.op == Op::Call && !isThis) {
    const ir::Definition callee = program.function(parent.name);
    if (!callee || depth >= deepestHelper) return true;
    const Code inner{callee, program, catalog};
    const auto position = static_cast<Variable>(use.back() - parent.parts.data());
    if (position < callee.function->parameters && inner.typeOf(position).reference &&
        std::ranges::any_of(
            usesOf(callee.function->body, position),
            [&](const Path& each) { return inner.makesAlias(each, depth + 1); }))
      return true;
  }
  // A reference that is declared in a loop or a callee is gone when that ends.
  const bool isBrief =
      depth > 0 || std::ranges::any_of(use, [](const Node* node) { return node->op == Op::Loop; });
  return std::ranges::any_of(use, [&](const Node* node) {
    const ir::Type& type = definition.unit->types[node->type];
    if (node->op == Op::Assign) return type.kind == ir::TypeKind::Pointer && !isThis;
    if (node->op != Op::Declare)
      return depth == 0 && (node->op == Op::Function || node->op == Op::Construct);
    return !isBrief && !nameOf(node->index).starts_with("__") &&
           (type.reference || type.kind == ir::TypeKind::View ||
            type.kind == ir::TypeKind::Pointer || type.kind == ir::TypeKind::Shared);
  });
}

bool Code::touches(const Node& statement, Variable variable) const {
  return !std::ranges::all_of(usesOf(statement, variable),
                              [&](const Path& use) { return measures(use); });
}

} // namespace leakproof::fix
