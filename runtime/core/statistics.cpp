#include "runtime/core/statistics.h"

#include "leakproof/run.h"
#include "leakproof/summary.h"
#include "runtime/core/input.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace leakproof {

double logFactorial(std::size_t n) {
  // std::lgamma writes the sign to a global, which is a race between threads.
  int sign = 0;
  return lgamma_r(static_cast<double>(n) + 1, &sign);
}

double logChoose(std::size_t n, std::size_t k) {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Summary summarize(const std::vector<double>& values) {
  require(!values.empty(), "the list of values to summarize is empty");
  const auto size = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / size;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto [min, max] = std::minmax_element(values.begin(), values.end());
  return {mean, std::sqrt(squares / size), *min, *max};
}

double quantile(std::vector<double> values, double share) {
  require(!values.empty(), "the list of values for a quantile is empty");
  require(share >= 0 && share <= 1, "a quantile lies in [0, 1], not at {}", share);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto lower = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), lower, values.end());
  if (lower + 1 == values.end()) return *lower;
  return std::lerp(*lower, *std::min_element(lower + 1, values.end()),
                   position - std::floor(position));
}

} // namespace leakproof
