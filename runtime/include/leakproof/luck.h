/// Luck: how far a score moves with nothing changed but the seed.
#pragma once

#include "leakproof/cross_validation.h"

namespace leakproof {

struct SeedSpreadOptions : SplitOptions {
  std::size_t seeds = 20;
  /// By default the task's usual one.
  std::optional<Metric> metric;
};

struct SeedSpread {
  std::string metric;
  /// The options' seed and those after it, and the score of each.
  std::vector<std::uint64_t> seeds;
  std::vector<double> scores;
  Summary summary;

  /// The best score less the worst.
  double band() const { return summary.max - summary.min; }
  /// Whether a gain is larger than the band.
  bool isEvidence(double gain) const { return gain > band(); }
};

/// Runs a whole recipe, which returns its score, once for each seed.
SeedSpread seedSpread(const std::function<double(std::uint64_t seed)>& recipe,
                      const SeedSpreadOptions& options = {});

/// For each seed, splits the rows anew, fits on the training part and scores on the test part.
SeedSpread seedSpread(const Dataset& data, const Model& model,
                      const SeedSpreadOptions& options = {});

} // namespace leakproof
