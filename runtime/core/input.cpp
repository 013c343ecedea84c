#include "runtime/core/input.h"

#include <numeric>

namespace leakproof {
namespace {

void requireNumbers(const Samples& table, const Indices& rows, std::string_view what,
                    bool mayHaveGaps) {
  requireRowsBelow(rows, table.rows());
  requireCells(table, what);
  std::vector<double> cells(table.columns());
  for (const std::size_t row : rows) {
    table.readRow(row, cells.data());
    for (std::size_t column = 0; column < cells.size(); ++column)
      require(std::isfinite(cells[column]) || (mayHaveGaps && std::isnan(cells[column])),
              "{} in row {}, column {} of {}", mayHaveGaps ? "infinity" : "NaN or infinity", row,
              column, what);
  }
}

} // namespace

void refuse(fmt::string_view message, fmt::format_args arguments) {
  throw std::invalid_argument(fmt::vformat(message, arguments));
}

void requireSameRows(std::string_view what, std::size_t rows, std::string_view other,
                     std::size_t otherRows) {
  require(rows == otherRows, "the sizes differ: {} rows of {} against {} of {}", rows, what,
          otherRows, other);
}

void requireRowsBelow(const Indices& rows, std::size_t size) {
  for (const std::size_t row : rows) require(row < size, "there is no row {} among {}", row, size);
}

void requireFinite(const Values& values, std::string_view what) {
  for (std::size_t row = 0; row < values.size(); ++row)
    require(std::isfinite(values[row]), "NaN or infinity in row {} of {}", row, what);
}

void requireCells(const Samples& table, std::string_view what) {
  require(table.rows() > 0 && table.columns() > 0, "{} are empty: {} rows of {} columns", what,
          table.rows(), table.columns());
}

void requireFinite(const Samples& table, std::string_view what) {
  requireFinite(table, allRows(table.rows()), what);
}

void requireFinite(const Samples& table, const Indices& rows, std::string_view what) {
  requireNumbers(table, rows, what, false);
}

void requireNoInfinity(const Samples& table, const Indices& rows, std::string_view what) {
  requireNumbers(table, rows, what, true);
}

Indices allRows(std::size_t count) {
  Indices rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Indices rowsWithTarget(const Values& targets, const std::optional<double>& marker) {
  Indices rows = allRows(targets.size());
  std::erase_if(rows, [&](std::size_t row) { return isMissing(targets[row], marker); });
  return rows;
}

} // namespace leakproof
