/// Totals hide examples: comparing two models on the same rows.
#pragma once

#include "leakproof/metrics.h"
#include "leakproof/run.h"

#include <iosfwd>

namespace leakproof {

struct BootstrapOptions : RunOptions {
  std::size_t rounds = 5000;
  double confidence = 0.95;
};

enum class Winner { Neither, A, B };

struct PairedDifference {
  double meanA = 0, meanB = 0;
  /// A's mean less B's, and its percentile interval.
  double difference = 0, low = 0, high = 0;
  double confidence = 0;
  /// When the rows that differ all do so by the same amount, as with right and wrong: the two-sided
  /// p-value of the exact sign test, which is McNemar's.
  std::optional<double> signTest;
  /// The one with the higher mean, when the interval excludes 0 and any sign test agrees. The
  /// bootstrap alone would call 4 rows against 0 a win.
  Winner winner = Winner::Neither;
};

/// Resamples rows to put an interval on the difference of two models' mean per-row scores.
PairedDifference pairedBootstrap(const Values& scoresA, const Values& scoresB,
                                 const BootstrapOptions& options = {});

struct ComparisonOptions : BootstrapOptions {
  std::string nameA = "A", nameB = "B";
  /// As in MetricOptions.
  std::optional<double> missingTarget;
};

/// The means are accuracies.
struct Comparison : PairedDifference {
  std::string nameA, nameB;
  RowCount rows;
  /// The rows that only A got right, and those that only B did.
  Indices onlyA, onlyB;
};

Comparison comparePredictions(const Values& truth, const Values& predictedA,
                              const Values& predictedB, const ComparisonOptions& options = {});

/// Prints the names, as in "A against B".
std::ostream& operator<<(std::ostream& out, const Comparison& comparison);

} // namespace leakproof
