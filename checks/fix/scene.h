// The block of statements in which a finding stands, and the repairs that can be made there.
#pragma once

#include "checks/fix/code.h"
#include "checks/fix/lengths.h"
#include "checks/fix/text.h"

namespace leakproof::fix {

struct Scene {
  Code code;
  Text text;
  const Pipeline& pipeline;
  /// The innermost braces around the finding, and which of their statements holds it.
  const ir::Node& block;
  std::size_t first = 0;

  /// Whether the IR knows of each mention from `begin` to the end of the block. It leaves out code
  /// that the preprocessor skips, and may leave out more.
  bool seesEveryUse(Variable variable, std::uint32_t begin) const;
  /// Whether something may have come to refer to the variable before this offset.
  bool hasAlias(Variable variable, std::uint32_t offset) const;
  /// The text of `range` with `name` for each of these variables in `root`, if no macro hides one.
  std::optional<std::string> renamed(const ir::Node& root, Range range, const Variables& variables,
                                     const std::string& name) const;
};

/// Edits, or else why there are none.
struct Repair {
  std::vector<Edit> edits;
  std::string obstacle;
};

inline Repair declined(std::string_view obstacle) { return {{}, std::string(obstacle)}; }

inline constexpr std::string_view hiddenByPreprocessor =
    "a macro or a directive is among the statements";
inline constexpr std::string_view trainingUnknown = "it is not certain which side trains the model";

/// `object.method(table, constants...)`, which changes the object alone.
struct FitCall {
  Variable object = 0;
  Variable table = 0;
};

std::optional<FitCall> asFitCall(const Code& code, const ir::Node& statement);

/// Why a statement that uses a fitted object may go wrong if that is fitted on other rows.
std::string doubtAboutUse(const Code& code, const ir::Node& statement, const ir::Type& table,
                          Subject subject);

/// Moves a fit and its transform behind the split.
Repair moveFit(const Scene& scene);

/// Gives a fit the training rows, where each side is already transformed by itself. Nothing where
/// the code has another shape.
std::optional<Repair> narrowFit(const Scene& scene);

/// Drops a second fit, on the held-out rows.
Repair dropFit(const Scene& scene);

} // namespace leakproof::fix
