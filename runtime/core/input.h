// Checks of the caller's input. Each throws std::invalid_argument with the cause.
#pragma once

#include "leakproof/views.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string_view>

namespace leakproof {

[[noreturn]] void refuse(fmt::string_view message, fmt::format_args arguments);

template <class... Args>
[[noreturn, gnu::noinline]] void refuse(fmt::format_string<const Args&...> message, Args... args) {
  refuse(fmt::string_view(message), fmt::format_args(fmt::make_format_args(args...)));
}

/// Takes its arguments by value, so that a check in a hot loop leaves them in registers.
template <class... Args>
[[gnu::always_inline]] inline void require(bool holds, fmt::format_string<const Args&...> message,
                                           Args... args) {
  if (!holds) [[unlikely]]
    refuse<Args...>(message, args...);
}

void requireSameRows(std::string_view what, std::size_t rows, std::string_view other,
                     std::size_t otherRows);
void requireRowsBelow(const Indices& rows, std::size_t size);
void requireFinite(const Values& values, std::string_view what);
/// Refuses a table without rows or columns.
void requireCells(const Samples& table, std::string_view what);
/// Also refuses an empty table.
void requireFinite(const Samples& table, std::string_view what);
void requireFinite(const Samples& table, const Indices& rows, std::string_view what);
/// Lets NaN pass, which stands for a gap.
void requireNoInfinity(const Samples& table, const Indices& rows, std::string_view what);

inline bool isMissing(double target, const std::optional<double>& marker) {
  return std::isnan(target) || target == marker;
}

inline Label toLabel(double value, const char* what, std::size_t row) {
  require(std::abs(value) < 0x1p53 && static_cast<double>(static_cast<Label>(value)) == value,
          "{} in row {} is {}, which is no class label: labels are whole numbers, and a continuous "
          "target needs regression",
          what, row, value);
  return static_cast<Label>(value);
}

inline void requireWeight(double weight, std::size_t row) {
  require(std::isfinite(weight) && weight >= 0,
          "the weight of row {} is {}: a weight cannot be negative, infinite or NaN", row, weight);
}

inline void requireProbability(double value, std::size_t row) {
  require(value >= 0 && value <= 1, "row {} has the probability {}, which is NaN or not in [0, 1]",
          row, value);
}

/// 0 to `count` - 1.
Indices allRows(std::size_t count);
/// The rows whose target is not missing.
Indices rowsWithTarget(const Values& targets, const std::optional<double>& marker);

} // namespace leakproof
