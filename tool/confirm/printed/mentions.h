// The scores that a program's output names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leakproof::confirm {

/// In the order in which they are preferred. Nothing is known of what chance scores in `Other`.
enum class Metric : std::uint8_t { Accuracy, Auc, R2, Rmse, Mae, Other };

/// The rows that a score is of.
enum class Role : std::uint8_t { Unnamed, Test, Validation, Folds, Training };

/// A number in the output.
struct Figure {
  double value = 0;
  /// How far rounding may have moved it.
  double slack = 0;
  bool isPercent = false;
  /// It is written with a point, a percent sign, or as so many of so many.
  bool isFraction = false;
  /// Where it starts in its line.
  std::size_t begin = 0;
};

struct Mention {
  Metric metric = Metric::Other;
  /// The program's word for it.
  std::string name;
  /// It is the share of mistakes for `Accuracy`, or the square for `Rmse`.
  bool isTurned = false;
  Role role = Role::Unnamed;
  /// Of one epoch or one fold.
  bool isInterim = false;
  Figure figure;
  std::string line;

  /// As `metric` has it: an accuracy is a fraction, and a mean square is given as its root.
  double scoreFor(double printed) const;
  double score() const { return scoreFor(figure.value); }
};

/// Without colours, and each as it was before a carriage return overwrote it.
std::vector<std::string> linesOf(std::string_view output);
std::vector<Figure> figuresIn(std::string_view line);
/// In order. Scores of one class and of a baseline are left out.
std::vector<Mention> mentionsIn(std::string_view output);

/// "accuracy", "auc", "r2", "rmse" or "mae"; empty for `Other`.
const char* nameOf(Metric metric);
/// "test", "validation", "folds", "training" or "held-out".
const char* nameOf(Role role);

} // namespace leakproof::confirm
