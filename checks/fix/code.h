// Questions that a fix puts to the IR of one function: what a statement reads, writes and copies.
#pragma once

#include "checks/flow/interpret/program.h"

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

/// The paths to the nodes of a kind.
std::vector<Path> find(const ir::Node& root, ir::Op op);
std::vector<Path> usesOf(const ir::Node& root, Variable variable);
/// The variables that the statement mentions and does not itself declare.
Variables outerVariables(const ir::Node& statement);

struct Code {
  flow::Definition definition;
  const flow::Program& program;
  const models::Catalog& catalog;

  const std::string& nameOf(Variable variable) const;
  const ir::Type& typeOf(Variable variable) const;
  /// Whether both are one kind of container that owns its rows.
  bool holdAlike(Variable first, Variable second) const;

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
  /// The variables into which the statement copies whole rows of `source`. Nothing if it does more
  /// with either than to copy, shuffle and measure.
  std::optional<Variables> dealtTo(const ir::Node& statement, Variable source, int depth = 0) const;
};

} // namespace leakproof::fix
