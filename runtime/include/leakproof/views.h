/// Read-only views of the caller's numbers. They are made implicitly from Eigen, Armadillo and
/// standard containers, whose headers this one does not need.
///
/// A view of a named object does not copy it and must not outlive it. A view of a temporary keeps
/// the temporary alive; an unevaluated expression is evaluated once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace leakproof {

/// A class label: any whole number of magnitude below 2^53.
using Label = std::int64_t;

/// Row numbers, counted from 0.
using Indices = std::vector<std::size_t>;

enum class Task { Classification, Regression, Clustering };

/// Which way the samples of a matrix lie. mlpack keeps them in columns.
enum class Layout { SamplesInRows, SamplesInColumns };

namespace detail {

enum class Scalar { Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Float, Double };

template <class T>
constexpr Scalar scalarOf() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "use integers, float or double");
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::Float : Scalar::Double;
  } else {
    constexpr int width = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<Scalar>(width + (std::is_signed_v<T> ? 0 : 4));
  }
}

struct Strided {
  const void* data = nullptr;
  Scalar scalar = Scalar::Double;
  std::size_t rows = 0, columns = 0;
  std::ptrdiff_t rowStride = 0, columnStride = 0;
  std::shared_ptr<const void> owner;
};

template <class T, class Size, class Stride>
Strided strided(const T* data, Size rows, Size columns, Stride rowStride, Stride columnStride) {
  return {data,
          scalarOf<T>(),
          static_cast<std::size_t>(rows),
          static_cast<std::size_t>(columns),
          static_cast<std::ptrdiff_t>(rowStride),
          static_cast<std::ptrdiff_t>(columnStride),
          nullptr};
}

template <template <class> class Probe, class T, class = void>
struct Detect : std::false_type {};
template <template <class> class Probe, class T>
struct Detect<Probe, T, std::void_t<Probe<T>>> : std::true_type {};
template <template <class> class Probe, class T>
constexpr bool has = Detect<Probe, std::decay_t<T>>::value;

template <class T>
using EigenStorage = decltype(std::declval<const T&>().rowStride() + 0);
template <class T>
using ArmadilloStorage = decltype(std::declval<const T&>().memptr());
template <class T>
using Expression = decltype(std::declval<const T&>().eval());
template <class T>
using Numbers = std::enable_if_t<std::is_arithmetic_v<typename T::value_type>>;
template <class T>
using NestedNumbers = Numbers<typename T::value_type>;
template <class T>
using Contiguous = decltype(std::declval<const T&>().data());

template <class T>
using IfViewable =
    std::enable_if_t<has<Expression, T> || has<Numbers, T> || has<NestedNumbers, T>, int>;

template <class T>
Strided view(T&& source) {
  using Plain = std::decay_t<T>;
  if constexpr (!std::is_lvalue_reference_v<T>) {
    auto owner = std::make_shared<Plain>(std::forward<T>(source));
    Strided result = view(std::as_const(*owner));
    if (!result.owner) result.owner = std::move(owner);
    return result;
  } else if constexpr (has<EigenStorage, T>) {
    return strided(source.data(), source.rows(), source.cols(), source.rowStride(),
                   source.colStride());
  } else if constexpr (has<ArmadilloStorage, T>) {
    return strided(source.memptr(), source.n_rows, source.n_cols, decltype(source.n_rows){1},
                   source.n_rows);
  } else if constexpr (has<Expression, T>) {
    return view(source.eval());
  } else if constexpr (has<NestedNumbers, T>) {
    std::vector<typename Plain::value_type::value_type> cells;
    const std::size_t width = source.empty() ? 0 : source.begin()->size();
    for (const auto& row : source) {
      if (row.size() != width) throw std::invalid_argument("the rows differ in length");
      cells.insert(cells.end(), row.begin(), row.end());
    }
    Strided result = view(std::move(cells));
    result.rows = source.size();
    result.columns = width;
    result.rowStride = static_cast<std::ptrdiff_t>(width);
    return result;
  } else if constexpr (has<Contiguous, T>) {
    return strided(source.data(), std::size_t{source.size()}, std::size_t{1}, 1, 1);
  } else {
    return view(std::vector<double>(source.begin(), source.end()));
  }
}

} // namespace detail

/// One number per row: labels, targets, predictions, weights or groups.
class Values {
public:
  Values() = default;
  Values(std::initializer_list<double> values) : Values(std::vector<double>(values)) {}
  /// From a vector of any arithmetic type, or a row or column of a matrix.
  template <class T, detail::IfViewable<T> = 0>
  Values(T&& vector) : Values(detail::view(std::forward<T>(vector))) {}
  /// From `size` adjacent numbers.
  template <class T>
  static Values of(const T* data, std::size_t size) {
    return Values(detail::strided(data, size, std::size_t{1}, 1, 1));
  }
  explicit Values(detail::Strided cells);

  std::size_t size() const { return cells_.rows; }
  bool empty() const { return size() == 0; }
  double operator[](std::size_t row) const;
  /// Converts `count` values, from `first` on, into `out`.
  void read(std::size_t first, std::size_t count, double* out) const;
  std::vector<double> toVector() const;
  /// A copy of the given rows. Empty values stay empty, so optional ones need no special case.
  std::vector<double> select(const Indices& rows) const;

private:
  detail::Strided cells_;
};

/// A table of numbers. Whatever its layout, a "row" is a sample and a "column" is a feature.
class Samples {
public:
  Samples() = default;
  /// From an Eigen or Armadillo matrix, block or map; nested vectors are copied.
  template <class T, detail::IfViewable<T> = 0>
  Samples(T&& matrix, Layout layout = Layout::SamplesInRows)
      : Samples(detail::view(std::forward<T>(matrix)), layout) {}
  /// From samples that lie one after another, each of `columns` numbers.
  template <class T>
  static Samples of(const T* data, std::size_t rows, std::size_t columns) {
    return {detail::strided(data, rows, columns, columns, std::size_t{1}), Layout::SamplesInRows};
  }
  Samples(detail::Strided cells, Layout layout);

  std::size_t rows() const { return cells_.rows; }
  std::size_t columns() const { return cells_.columns; }
  Layout layout() const { return layout_; }
  bool isSinglePrecision() const { return cells_.scalar == detail::Scalar::Float; }
  double operator()(std::size_t row, std::size_t column) const;
  /// Converts one row into `out`, which has room for columns() values.
  void readRow(std::size_t row, double* out) const;
  Values column(std::size_t column) const;
  /// Copies the given rows into `out`: a column-major matrix with this table's layout.
  void gather(const Indices& rows, double* out) const;
  void gather(const Indices& rows, float* out) const;
  /// A copy of the given rows, in double precision.
  Samples select(const Indices& rows) const;

private:
  detail::Strided cells_;
  Layout layout_ = Layout::SamplesInRows;
};

/// Views a matrix that holds one sample per column.
template <class T>
Samples samplesInColumns(T&& matrix) {
  return Samples(std::forward<T>(matrix), Layout::SamplesInColumns);
}

} // namespace leakproof
