#include "runtime/confirm/tags.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace leakproof::confirm {
namespace {

/// Far enough apart for noise that is added to a copy not to matter.
constexpr double spacing = 1024;
constexpr double tolerance = 0.02;

/// Step 1 is left out, which shows whether a transformation has turned the tags around.
std::optional<std::vector<Tag>> readBetween(const Numbers& values, double first, double last,
                                            std::size_t rows, double share) {
  std::vector<Tag> tags;
  std::set<std::size_t> seen;
  std::size_t exact = 0;
  for (const double value : values) {
    const double steps = (value - first) / (last - first) * static_cast<double>(rows);
    if (!(steps > -0.5 && steps < static_cast<double>(rows) + 0.5)) return std::nullopt;
    const auto step = static_cast<std::size_t>(std::lround(steps));
    const bool isExact = std::abs(steps - static_cast<double>(step)) < tolerance;
    if (isExact && step == 1) return std::nullopt;
    tags.push_back({step - (step > 0), isExact});
    exact += isExact;
    if (isExact) seen.insert(step);
  }
  // Clipping or squashing piles the values up on a few.
  if (static_cast<double>(exact) < share * static_cast<double>(values.size()) ||
      4 * seen.size() < std::min(rows, values.size()))
    return std::nullopt;
  return tags;
}

} // namespace

double tagFor(std::size_t row) { return spacing * static_cast<double>(row + 1 + (row > 0)); }

std::optional<std::vector<Tag>> readTags(const Numbers& values, std::size_t rows, double share) {
  if (values.empty() || rows < 4) return std::nullopt;
  if (auto tags = readBetween(values, tagFor(0), tagFor(rows - 1), rows, share)) return tags;
  const auto [low, high] = std::ranges::minmax(values);
  if (auto tags = readBetween(values, low, high, rows, share)) return tags;
  return readBetween(values, high, low, rows, share);
}

} // namespace leakproof::confirm
