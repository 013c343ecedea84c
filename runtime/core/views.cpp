#include "leakproof/views.h"

#include "runtime/core/input.h"

#include <algorithm>
#include <array>

namespace leakproof {
namespace {

using detail::Scalar;
using detail::Strided;

/// Calls `use` with a typed pointer to the cell at `row` and `column`.
template <class Use>
auto withCell(const Strided& cells, std::size_t row, std::size_t column, Use use) {
  const std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(row) * cells.rowStride +
                                static_cast<std::ptrdiff_t>(column) * cells.columnStride;
  const auto as = [&]<class T>(T) { return use(static_cast<const T*>(cells.data) + offset); };
  switch (cells.scalar) {
  case Scalar::Int8: return as(std::int8_t{});
  case Scalar::Int16: return as(std::int16_t{});
  case Scalar::Int32: return as(std::int32_t{});
  case Scalar::Int64: return as(std::int64_t{});
  case Scalar::Uint8: return as(std::uint8_t{});
  case Scalar::Uint16: return as(std::uint16_t{});
  case Scalar::Uint32: return as(std::uint32_t{});
  case Scalar::Uint64: return as(std::uint64_t{});
  case Scalar::Float: return as(float{});
  case Scalar::Double: break;
  }
  return as(double{});
}

void transpose(Strided& cells) {
  std::swap(cells.rows, cells.columns);
  std::swap(cells.rowStride, cells.columnStride);
}

template <class From, class To>
void copyRun(const From* from, std::ptrdiff_t stride, std::size_t count, To* out) {
  if (stride == 1) {
    std::copy_n(from, count, out);
    return;
  }
  for (std::size_t i = 0; i < count; ++i)
    out[i] = static_cast<To>(from[static_cast<std::ptrdiff_t>(i) * stride]);
}

template <class To>
void gatherRows(const Strided& cells, Layout layout, const Indices& rows, To* out) {
  requireRowsBelow(rows, cells.rows);
  withCell(cells, 0, 0, [&](const auto* origin) {
    const auto start = [&](std::size_t row) {
      return origin + static_cast<std::ptrdiff_t>(row) * cells.rowStride;
    };
    if (layout == Layout::SamplesInColumns) {
      // Samples that lie end to end are copied as one.
      const bool packed =
          cells.rowStride == cells.columnStride * static_cast<std::ptrdiff_t>(cells.columns);
      for (std::size_t first = 0, end = 1; first < rows.size(); first = end++) {
        while (packed && end < rows.size() && rows[end] == rows[end - 1] + 1) ++end;
        copyRun(start(rows[first]), cells.columnStride, (end - first) * cells.columns,
                out + first * cells.columns);
      }
      return;
    }
    // A few rows at a time, so that both sides use whole cache lines whichever way the source lies.
    constexpr std::size_t tile = 8;
    const auto columns = static_cast<std::ptrdiff_t>(cells.columns);
    std::size_t first = 0;
    for (; first + tile <= rows.size(); first += tile) {
      std::array<decltype(origin), tile> from;
      for (std::size_t i = 0; i < tile; ++i) from[i] = start(rows[first + i]);
      To* to = out + first;
      for (std::ptrdiff_t column = 0; column < columns; ++column, to += rows.size()) {
        std::array<To, tile> run;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < tile; ++i)
          run[i] = static_cast<To>(from[i][column * cells.columnStride]);
        std::copy(run.begin(), run.end(), to);
      }
    }
    for (; first < rows.size(); ++first)
      for (std::ptrdiff_t column = 0; column < columns; ++column)
        out[first + column * rows.size()] =
            static_cast<To>(start(rows[first])[column * cells.columnStride]);
  });
}

double cellAt(const Strided& cells, std::size_t row, std::size_t column) {
  return withCell(cells, row, column, [](const auto* cell) { return static_cast<double>(*cell); });
}

} // namespace

Values::Values(Strided cells) : cells_(std::move(cells)) {
  if (cells_.rows == 1) transpose(cells_);
  if (cells_.columns == 0) cells_.rows = 0;
  require(cells_.columns == 1 || empty(), "expected one value per row, but got a {} by {} matrix",
          cells_.rows, cells_.columns);
}

double Values::operator[](std::size_t row) const { return cellAt(cells_, row, 0); }

void Values::read(std::size_t first, std::size_t count, double* out) const {
  withCell(cells_, first, 0,
           [&](const auto* from) { copyRun(from, cells_.rowStride, count, out); });
}

std::vector<double> Values::toVector() const {
  std::vector<double> values(size());
  read(0, size(), values.data());
  return values;
}

std::vector<double> Values::select(const Indices& rows) const {
  if (empty()) return {};
  std::vector<double> values(rows.size());
  gatherRows(cells_, Layout::SamplesInRows, rows, values.data());
  return values;
}

Samples::Samples(Strided cells, Layout layout) : cells_(std::move(cells)), layout_(layout) {
  if (layout == Layout::SamplesInColumns) transpose(cells_);
}

double Samples::operator()(std::size_t row, std::size_t column) const {
  return cellAt(cells_, row, column);
}

void Samples::readRow(std::size_t row, double* out) const {
  withCell(cells_, row, 0,
           [&](const auto* from) { copyRun(from, cells_.columnStride, cells_.columns, out); });
}

Values Samples::column(std::size_t column) const {
  require(column < columns(), "there is no column {} among {}", column, columns());
  Strided cells = cells_;
  cells.data = withCell(cells_, 0, column, [](const void* cell) { return cell; });
  cells.columns = 1;
  return Values(std::move(cells));
}

void Samples::gather(const Indices& rows, double* out) const {
  gatherRows(cells_, layout_, rows, out);
}

void Samples::gather(const Indices& rows, float* out) const {
  gatherRows(cells_, layout_, rows, out);
}

Samples Samples::select(const Indices& rows) const {
  std::vector<double> copy(rows.size() * columns());
  gather(rows, copy.data());
  Strided cells = detail::view(std::move(copy));
  cells.rows = rows.size();
  cells.columns = columns();
  if (layout_ == Layout::SamplesInColumns) std::swap(cells.rows, cells.columns);
  cells.columnStride = static_cast<std::ptrdiff_t>(cells.rows);
  return {std::move(cells), layout_};
}

} // namespace leakproof
