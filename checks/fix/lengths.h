// A repair hands a fit or a transform other rows than it had, and calls the transform again. This
// shows that such code is right for a table of any length. What is not shown counts as wrong.
#pragma once

#include "checks/fix/code.h"

namespace leakproof::fix {

enum class Duty : std::uint8_t {
  /// Reaches rows only through the table's own size, and keeps nothing for each row.
  Fit,
  /// Treats every row alike and by itself, and changes nothing but the table.
  Transform,
};

/// The table in a statement.
struct Subject {
  /// Absent if the statement has none, or if it is `cut`.
  std::optional<Variable> table;
  /// An expression that stands for the table.
  const ir::Node* cut = nullptr;
  /// The variable that gets the transformed table.
  std::optional<Variable> output;
  /// Along which axis of a matrix the rows lie.
  int axis = 0;
  /// Statistics that earlier statements took from the table.
  Variables statistics;
};

/// Why the statement may fail in its duty, as a clause. Empty if it is shown to do it.
std::string doubtAbout(const Code& code, const ir::Node& statement, Duty duty,
                       const Subject& subject);

} // namespace leakproof::fix
