// Whether a statement is a split that does nothing but hand whole rows out, and to what.
#pragma once

#include "checks/fix/code.h"

namespace leakproof::fix {

/// A variable, or one field of it.
struct Side {
  Variable variable = 0;
  std::string field;

  auto operator<=>(const Side&) const = default;
};

using Sides = std::set<Side>;

struct Dealing {
  Sides sides;
  /// The axes along which a matrix is cut.
  std::set<int> axes;
  /// The rows are added to whatever the sides held.
  bool adds = false;

  void merge(Dealing other);
};

/// Where the statement copies whole rows of `source` to. Nothing if it does more with either than
/// to copy, shuffle and measure.
std::optional<Dealing> dealingOf(const Code& code, const ir::Node& statement, Variable source);

/// For a name in `auto [a, b]`, the nameless variable that it is a part of. Else the variable
/// itself.
Variable holderOf(const Code& code, Variable variable);

/// Null if the variable has no such field.
const ir::Type* typeOf(const Code& code, const Side& side);

/// Whether the side has no rows yet when the code at this offset runs. That is asked of each caller
/// too, if rows are added to a parameter.
bool startsEmpty(const Code& code, const Side& side, std::uint32_t offset, bool adds);

} // namespace leakproof::fix
