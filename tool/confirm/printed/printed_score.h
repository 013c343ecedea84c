// The one score of a program's output that counts, and the same one in each later output.
#pragma once

#include "tool/confirm/printed/mentions.h"

#include <optional>
#include <regex>

namespace leakproof::confirm {

struct ScoreOptions {
  /// Matches the line of the score. Its first group, or else the next number, is the value.
  std::optional<std::regex> pattern;
  /// What the score is, whatever its line says.
  std::optional<Metric> metric;
};

class PrintedScore {
public:
  /// The last held-out score. Throws Unmeasurable if there is none, or no one that stands out.
  PrintedScore(std::string_view output, ScoreOptions options);

  const Mention& mention() const { return mention_; }
  /// Nothing names the metric. It lies between 0 and 1, and is taken for an accuracy.
  bool isAssumed() const { return isAssumed_; }
  /// Throws Unmeasurable if this output lacks it.
  double in(std::string_view output) const;

private:
  std::vector<Mention> candidatesIn(std::string_view output) const;

  ScoreOptions options_;
  Mention mention_;
  /// The words before the value, which find it again.
  std::string key_;
  bool isBare_ = false, isAssumed_ = false;
};

} // namespace leakproof::confirm
