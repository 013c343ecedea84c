/// The centre and spread of a list of scores.
#pragma once

#include <vector>

namespace leakproof {

struct Summary {
  double mean = 0;
  /// Divides by n, as `cross_val_score(...).std()` does.
  double deviation = 0;
  double min = 0;
  double max = 0;
};

/// Throws std::invalid_argument when `values` is empty.
Summary summarize(const std::vector<double>& values);

/// The `share` quantile, interpolated linearly as NumPy does by default.
double quantile(std::vector<double> values, double share);

} // namespace leakproof
