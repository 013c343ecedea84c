#include "checks/fix/code.h"

#include "checks/models/catalog.h"

#include <algorithm>
#include <array>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;
using Names = std::initializer_list<std::string_view>;

constexpr int deepestHelper = 3;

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

/// The field that a use or a place names, or nothing.
std::string fieldIn(const Path& use) {
  return use.size() > 1 && use[use.size() - 2]->op == Op::Field ? use[use.size() - 2]->name : "";
}
std::string fieldIn(const Node& place) {
  if (place.op == Op::Field) return place.name;
  return place.parts.empty() ? "" : fieldIn(place.parts[0]);
}

const Node& bodyOf(const Code& code, const Node& call) {
  return code.catalog.call(call.index).function.body;
}

/// How many of these effects a library call has.
std::size_t effectsAmong(const Code& code, const Node& call, Names names) {
  if (call.op != Op::Model) return 0;
  return std::ranges::count_if(find(bodyOf(code, call), Op::Primitive), [&](const Path& path) {
    return std::ranges::count(names, path.back()->name) > 0;
  });
}

bool hasOnly(const Code& code, const Node& call, Names names) {
  const std::size_t count = effectsAmong(code, call, names);
  return count > 0 && count == find(bodyOf(code, call), Op::Primitive).size();
}

/// The positions of the arguments that a call may change.
Variables changedBy(const Code& code, const Node& call) {
  Variables changed;
  if (call.op == Op::Model) {
    changed = code.writtenBy(bodyOf(code, call));
    if (code.catalog.call(call.index).form == models::Form::Constructor) return {};
  } else {
    for (Variable i = 0; i < 32; ++i)
      if (static_cast<std::uint32_t>(call.number) >> i & 1) changed.insert(i);
  }
  std::erase_if(changed, [&](Variable i) { return i >= call.parts.size(); });
  return changed;
}

/// The variables that are passed at these positions, if all are plain variables.
std::optional<Variables> passedAt(const Node& call, const Variables& positions) {
  Variables passed;
  for (const Variable i : positions) {
    if (i >= call.parts.size() || call.parts[i].op != Op::Local) return std::nullopt;
    passed.insert(call.parts[i].index);
  }
  return passed;
}

/// The arguments to which a library's split gives the rows of argument `source`.
Variables sidesOf(const Code& code, const Node& call, Variable source) {
  Variables sides;
  for (const Path& path : find(bodyOf(code, call), Op::Assign))
    if (const Node& assignment = *path.back(); rootsOf(assignment.parts[1]) == Variables{source})
      sides.merge(rootsOf(assignment.parts[0]));
  return sides;
}

/// Follows one use outwards, to the variables in which its rows end up.
std::optional<Variables> destinationOf(const Code& code, const Path& use, int depth) {
  std::size_t cuts = 0;
  // The rows of a field may go only into the same field of a side.
  const std::string field = fieldIn(use);
  const auto into = [&](const Node& place) {
    return fieldIn(place) == field ? std::optional(rootsOf(place)) : std::nullopt;
  };
  for (std::size_t i = use.size() - 1 - !field.empty(); i-- > 0;) {
    const Node& node = *use[i];
    const auto position = static_cast<Variable>(use[i + 1] - node.parts.data());
    const bool isPointer = code.definition.unit->types[node.type].kind == ir::TypeKind::Pointer;
    if (node.op == Op::Convert || (isPointer && node.op == Op::Binary) ||
        hasOnly(code, node, {"begin", "end"}))
      continue;
    if (cuts == 0 && !field.empty() &&
        (node.op == Op::Call || effectsAmong(code, node, {"partition", "shuffle", "permutation"})))
      break;
    if (cuts == 1 && node.op == Op::Declare && field.empty()) return Variables{node.index};
    if (cuts == 1 && position == 1 &&
        ((node.op == Op::Assign && node.operation == ir::Operator::None) ||
         hasOnly(code, node, {"append", "size"})))
      return into(node.parts[0]);
    if (cuts == 0 && effectsAmong(code, node, {"partition"}))
      return passedAt(node, sidesOf(code, node, position));
    if (cuts == 0 && i == 0 && effectsAmong(code, node, {"shuffle", "permutation"})) {
      auto copies = passedAt(node, sidesOf(code, node, position));
      if (copies) copies->erase(use.back()->index);
      return copies;
    }
    if (cuts == 0 && i == 0 && node.op == Op::Call && depth < deepestHelper) {
      const flow::Definition callee = code.program.function(node.name);
      if (!callee || node.index != ir::Direct || callee.function->hasErrors) return std::nullopt;
      const auto sides = Code{callee, code.program, code.catalog}.dealtTo(callee.function->body,
                                                                          position, depth + 1);
      const bool areParameters = sides && std::ranges::all_of(*sides, [&](Variable side) {
                                   return side < callee.function->parameters;
                                 });
      return areParameters ? passedAt(node, *sides) : std::nullopt;
    }
    const bool isCut = (node.op == Op::Index && position == 0) ||
                       (hasOnly(code, node, {"slice", "gather", "range", "size", "copy"}) &&
                        effectsAmong(code, node, {"slice", "gather", "range"}) == 1);
    if (!isCut || ++cuts > 1) break;
    if (node.op == Op::Model && changedBy(code, node) == Variables{0}) return into(node.parts[0]);
  }
  return std::nullopt;
}

/// Whether the use only gives a side its rows or its size.
bool fills(const Code& code, const Path& use, Variable source) {
  if (code.onlySizes(use)) return true;
  for (std::size_t i = use.size() - 1; i-- > 0;) {
    const Node& node = *use[i];
    const bool isTarget = use[i + 1] == node.parts.data();
    if ((node.op == Op::Assign || node.op == Op::Call || node.op == Op::Model) &&
        code.touches(node, source))
      return isTarget || node.op != Op::Assign;
    if (!isTarget && node.op != Op::Choose) return false;
  }
  return false;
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

const std::string& Code::nameOf(Variable variable) const {
  return definition.function->variables[variable].name;
}

const ir::Type& Code::typeOf(Variable variable) const {
  return definition.unit->types[definition.function->variables[variable].type];
}

bool Code::holdAlike(Variable first, Variable second) const {
  const ir::Type& a = typeOf(first);
  const ir::Type& b = typeOf(second);
  const auto isContainer = [](const ir::Type& type) {
    return type.kind == ir::TypeKind::Matrix ||
           (type.kind == ir::TypeKind::Sequence && type.rows < 0 && type.tag != "c-array");
  };
  const bool owns = isContainer(a) || (a.kind == ir::TypeKind::Record && !a.fields.empty() &&
                                       std::ranges::all_of(a.fields, [&](const ir::Field& field) {
                                         const ir::Type& part = definition.unit->types[field.type];
                                         return isContainer(part) && !part.reference;
                                       }));
  return owns && std::tie(a.kind, a.name, a.element, a.rows, a.columns) ==
                     std::tie(b.kind, b.name, b.element, b.rows, b.columns);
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
      for (const Variable i : changedBy(*this, *path.back()))
        written.merge(rootsOf(path.back()->parts[i]));
  for (const Path& own : find(statement, Op::Declare)) written.erase(own.back()->index);
  if (statement.op == Op::Declare) written.insert(statement.index);
  return written;
}

bool Code::measures(const Path& use) const {
  const Node* call = userOf(use);
  if (!call || definition.unit->types[call->type].kind != ir::TypeKind::Integer ||
      !changedBy(*this, *call).empty())
    return false;
  if (call->op != Op::Call) return hasOnly(*this, *call, {"size", "cells"});
  // A table's own `size()`.
  const flow::Definition callee = program.function(call->name);
  return callee && call->parts.size() == 1 && call->index == ir::Direct &&
         find(callee.function->body, Op::Call).empty() &&
         !Code{callee, program, catalog}.touches(callee.function->body, 0);
}

bool Code::onlySizes(const Path& use) const {
  if (measures(use)) return true;
  if (!userOf(use)) return false;
  const Node& call = *userOf(use);
  if (call.op != Op::Model || !std::ranges::count(use, call.parts.data())) return false;
  const Node& effects = bodyOf(*this, call);
  return hasOnly(*this, call, {"resize", "filled", "blank", "mix"}) ||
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
    const flow::Definition callee = program.function(parent.name);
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

std::optional<Variables> Code::dealtTo(const Node& statement, Variable source, int depth) const {
  Variables sides;
  std::set<std::string> fields;
  for (Path use : usesOf(statement, source)) {
    if (measures(use)) continue;
    if (!fieldIn(use).empty()) fields.insert(fieldIn(use));
    // Only the innermost statement around the use matters.
    const auto block = std::find_if(use.rbegin(), use.rend(),
                                    [](const Node* node) { return node->op == Op::Block; });
    use.erase(use.begin(), block.base());
    auto more = destinationOf(*this, use, depth);
    if (!more || more->contains(source)) return std::nullopt;
    sides.merge(*more);
  }
  if (!fields.empty() && fields.size() != typeOf(source).fields.size()) return std::nullopt;
  // `Table& side = i < cut ? train : test;` stands for both.
  Variables aliases;
  for (const Path& own : find(statement, Op::Declare))
    if (const Node& alias = *own.back();
        sides.contains(alias.index) && typeOf(alias.index).reference &&
        alias.parts[0].op == Op::Choose && alias.parts[0].parts[1].op == Op::Local &&
        alias.parts[0].parts[2].op == Op::Local) {
      aliases.insert(alias.index);
      sides.merge(rootsOf(alias.parts[0]));
    }
  for (const Variable side : sides)
    for (const Path& use : usesOf(statement, side)) {
      const bool isAliased = use.size() > 2 && use[use.size() - 3]->op == Op::Declare &&
                             aliases.contains(use[use.size() - 3]->index);
      if (!isAliased && !fills(*this, use, source)) return std::nullopt;
    }
  for (const Variable alias : aliases) sides.erase(alias);
  return sides.contains(source) ? std::nullopt : std::optional(sides);
}

} // namespace leakproof::fix
