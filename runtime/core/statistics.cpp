#include "runtime/core/statistics.h"

#include "leakproof/summary.h"
#include "runtime/core/input.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace leakproof {
namespace {

double binomialMass(std::size_t successes, std::size_t trials, double chance) {
  return std::exp(logChoose(trials, successes) + static_cast<double>(successes) * std::log(chance) +
                  static_cast<double>(trials - successes) * std::log1p(-chance));
}

} // namespace

double logFactorial(std::size_t n) {
  // std::lgamma writes the sign to a global, which is a race between threads.
  int sign = 0;
  return lgamma_r(static_cast<double>(n) + 1, &sign);
}

double logChoose(std::size_t n, std::size_t k) {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

double binomialTail(std::size_t successes, std::size_t trials, double chance) {
  double tail = 0;
  for (std::size_t k = successes; k <= trials; ++k) tail += binomialMass(k, trials, chance);
  return tail;
}

double signTest(std::size_t wins, std::size_t losses) {
  return std::min(1.0, 2 * binomialTail(std::max(wins, losses), wins + losses, 0.5));
}

double studentTail(double t, std::size_t freedom) {
  // For whole degrees of freedom the distribution is a finite series in cos(angle).
  const double angle = std::atan(t / std::sqrt(static_cast<double>(freedom)));
  const double cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double series = 0, term = odd ? cosine : 1;
  for (std::size_t power = odd; power + 2 <= freedom; power += 2) {
    series += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  series *= std::sin(angle);
  const double central = odd ? 2 / std::numbers::pi * (angle + series) : series;
  return std::clamp((1 - central) / 2, 0.0, 1.0);
}

std::size_t drawBinomial(Random& random, std::size_t trials, double chance) {
  if (chance <= 0 || trials == 0) return 0;
  if (chance >= 1) return trials;
  // Inversion, walking outwards from the mode.
  const auto n = static_cast<double>(trials);
  const double mode = std::min(n, std::floor((n + 1) * chance)), odds = chance / (1 - chance);
  double massUp = binomialMass(static_cast<std::size_t>(mode), trials, chance);
  double massDown = massUp, left = random.uniform() - massUp;
  for (double up = mode + 1, down = mode - 1; left > 0 && massUp + massDown > 1e-18; ++up, --down) {
    massUp *= odds * (n - up + 1) / up;
    if ((left -= massUp) <= 0) return static_cast<std::size_t>(up);
    massDown *= (down + 1) / (odds * (n - down));
    if ((left -= massDown) <= 0) return static_cast<std::size_t>(down);
  }
  return static_cast<std::size_t>(mode);
}

std::uint64_t hashOfValues(const std::vector<double>& values, std::uint64_t hash) {
  for (const double value : values) hash = Random(hash, std::bit_cast<std::uint64_t>(value)).next();
  return hash;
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
