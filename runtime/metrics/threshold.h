#pragma once

#include <optional>
#include <string>
#include <vector>

namespace leakproof {

/// Refuses a probability threshold outside [0, 1], and returns the warning that one of 0 draws.
std::vector<std::string> checkThreshold(const std::optional<double>& threshold);

} // namespace leakproof
