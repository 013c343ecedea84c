// The block of statements in which a finding stands, and the repairs that can be made there.
#pragma once

#include "checks/fix/code.h"
#include "checks/fix/text.h"
#include "checks/flow/facts/facts.h"

namespace leakproof::fix {

struct Scene {
  Code code;
  Text text;
  const flow::Facts& facts;
  const flow::Evaluation& evaluation;
  /// The call that entered the function.
  flow::SiteId frame = 0;
  /// The innermost braces around the finding, and which of their statements holds it.
  const ir::Node& block;
  std::size_t first = 0;

  /// Whether a fit that some leak blames is made in the statement, or in what it calls.
  bool holdsFault(const ir::Node& statement) const;
  /// The rows that the variable holds when the function ends.
  flow::Deps rowsOf(Variable variable) const;
  bool holdsOnly(Variable variable, flow::Deps rows) const;
  /// Whether the IR knows of each mention from `begin` to the end of the block. It leaves out
  /// exception handlers and code that the preprocessor skips.
  bool seesEveryUse(Variable variable, std::uint32_t begin) const;
  /// The text of `range` with `name` for each of these variables in `root`, if no macro hides one.
  std::optional<std::string> renamed(const ir::Node& root, Range range, const Variables& variables,
                                     const std::string& name) const;
};

/// Moves a fit and its transform behind the split. Empty where that is not safe.
std::vector<Edit> moveFit(const Scene& scene);

/// Drops a second fit, on the held-out rows. Empty where that is not safe.
std::vector<Edit> dropFit(const Scene& scene);

} // namespace leakproof::fix
