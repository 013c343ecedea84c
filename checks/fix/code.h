// Questions that a fix puts to the IR of one function: what a statement reads, writes and copies.
#pragma once

#include "checks/ir/program.h"

#include <optional>
#include <set>

namespace leakproof::models {
class Catalog;
}

namespace leakproof::fix {

/// Indexes ir::Function::variables.
using Variable = std::uint32_t;
using Variables = std::set<Variable>;

/// The nodes from a statement down to one node in it.
using Path = std::vector<const ir::Node*>;

using Names = std::initializer_list<std::string_view>;

/// How many calls deep a question follows the user's own functions.
inline constexpr int deepestHelper = 3;

/// The paths to the nodes of a kind.
std::vector<Path> find(const ir::Node& root, ir::Op op);
std::vector<Path> usesOf(const ir::Node& root, Variable variable);
/// The variables that the statement mentions and does not itself declare.
Variables outerVariables(const ir::Node& statement);
const ir::Node* declarationIn(const ir::Node& root, Variable variable);

struct Code {
  ir::Definition definition;
  const ir::Program& program;
  const models::Catalog& catalog;

  const std::string& nameOf(Variable variable) const;
  const ir::Type& typeOf(Variable variable) const;
  /// Whether both are one kind of container that owns its rows.
  bool holdAlike(const ir::Type& a, const ir::Type& b) const;
  bool holdAlike(Variable a, Variable b) const { return holdAlike(typeOf(a), typeOf(b)); }

  /// The model of a library call.
  const ir::Node& effectsOf(const ir::Node& call) const;
  /// How many of these effects a library call has.
  std::size_t effectsAmong(const ir::Node& call, Names names) const;
  bool hasOnly(const ir::Node& call, Names names) const;
  /// The positions of the arguments that a call may change.
  Variables changedBy(const ir::Node& call) const;

  /// The variables that the statement declares for later, or may change.
  Variables writtenBy(const ir::Node& statement) const;
  /// Whether the use asks only for a size.
  bool measures(const Path& use) const;
  /// Whether the use only asks for a size, or sets one.
  bool onlySizes(const Path& use) const;
  /// Whether something that outlives the use may come to refer to the variable.
  bool makesAlias(const Path& use, int depth = 0) const;
  /// Whether the statement mentions the variable for more than its size.
  bool touches(const ir::Node& statement, Variable variable) const;
};

} // namespace leakproof::fix
