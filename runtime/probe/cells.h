// Reaches the cells of any container by what its type can do, so no library's header is needed.
// This is compiled into the user's program: C++11, and no standard class in what is linked.
#pragma once

#include "runtime/probe/protocol.h"

#include <cstddef>
#include <type_traits>
#include <utility>

namespace leakproof_probe {

using Size = std::size_t;

struct Cell;

/// How to write a cell. Only a text has `copy` and `drop`, and is given such a copy as `original`.
struct Access {
  void (*set)(const Cell&, double value, const void* original);
  void* (*copy)(const void*);
  void (*drop)(void*);
};

/// `access` is null for a cell that cannot be changed.
struct Cell {
  double value;
  void* object;
  const Access* access;
  unsigned index;
  CellKind kind;
};

struct Cells;
void addCell(Cells& cells, Size row, const Cell& cell);

/// Numbers that lie side by side. This is compiled with optimisation, whatever the program is.
void addCells(Cells& cells, Size row, const double* first, Size count);
void addCells(Cells& cells, Size row, const float* first, Size count);

/// Where a container's rows lie. `Within` says that all of it belongs to one row.
enum class Axis : unsigned char { Rows, Columns, Longest, Within };

struct Sink {
  Cells& cells;
  Size row;
  Axis axis;

  Size rowOf(Size r, Size c, Size rows) const {
    if (axis == Axis::Within) return row;
    return axis == Axis::Columns || (axis == Axis::Longest && rows == 1) ? c : r;
  }
};

/// Of the overloads that fit, the one with the highest rank is taken.
template <int N>
struct Rank : Rank<N - 1> {};
template <>
struct Rank<0> {};
/// The ranks above 9 are for the classes that model files describe.
using Best = Rank<64>;

template <class T>
using Plain = typename std::remove_cv<typename std::remove_reference<T>::type>::type;
template <bool Condition>
using If = typename std::enable_if<Condition>::type;

/// Data is often held as const. Its cells live on the heap or the stack all the same.
template <class T>
T& open(const T& object) {
  return const_cast<T&>(object);
}

template <class T, bool = std::is_enum<T>::value>
struct NumberOf {
  using Type = T;
};
template <class T>
struct NumberOf<T, true> {
  using Type = long long;
};

template <void (*Set)(const Cell&, double, const void*)>
const Access* accessBy() {
  static const Access access = {Set, nullptr, nullptr};
  return &access;
}

template <class T>
void setNumber(const Cell& cell, double value, const void*) {
  *static_cast<T*>(cell.object) = static_cast<T>(static_cast<typename NumberOf<T>::Type>(value));
}

template <class T>
void setBit(const Cell& cell, double value, const void*) {
  (*static_cast<T*>(cell.object))[cell.index] = value != 0;
}

template <class Number>
Cell cellOf(Number number, void* object, const Access* access, Size index = 0) {
  return {static_cast<double>(static_cast<typename NumberOf<Number>::Type>(number)), object, access,
          static_cast<unsigned>(index),
          std::is_floating_point<Number>::value ? CellKind::Real : CellKind::Whole};
}

template <class T>
If<std::is_arithmetic<Plain<T>>::value || std::is_enum<Plain<T>>::value> put(const Sink& sink,
                                                                             T&& number, Rank<9>) {
  using Number = Plain<T>;
  addCell(sink.cells, sink.row,
          cellOf<Number>(number, &open<Number>(number),
                         std::is_lvalue_reference<T>::value ? accessBy<&setNumber<Number>>()
                                                            : nullptr));
}

using Hash = unsigned long long;
/// Of bytes that follow those of `start`.
Hash hashOf(const void* bytes, Size count, Hash start);

template <class T>
Hash hashOf(const T&, Hash start, Rank<0>) {
  return start;
}

template <class T, class = If<std::is_arithmetic<T>::value>>
Hash hashOf(const T& number, Hash start, Rank<1>) {
  const double plain = static_cast<double>(number);
  return hashOf(&plain, sizeof plain, start);
}

template <class T>
auto hashOf(const T& text, Hash start, Rank<2>) -> decltype(text.c_str(), Hash()) {
  return hashOf(text.c_str(), text.size() * sizeof *text.c_str(), start);
}

template <class T>
auto hashOf(const T& pair, Hash start, Rank<3>) -> decltype(pair.second, Hash()) {
  return hashOf(pair.second, hashOf(pair.first, start, Best()), Best());
}

/// A double holds 52 bits exactly.
inline double numberFor(Hash hash) { return static_cast<double>((hash ^ hash >> 32) << 12 >> 12); }

template <class T>
void putText(const Sink& sink, const T& text, Hash hash) {
  static const Access access = {
      [](const Cell& cell, double, const void* original) {
        if (original) *static_cast<T*>(cell.object) = *static_cast<const T*>(original);
      },
      [](const void* object) -> void* { return new T(*static_cast<const T*>(object)); },
      [](void* copy) { delete static_cast<T*>(copy); }};
  addCell(sink.cells, sink.row, {numberFor(hash), &open(text), &access, 0, CellKind::Text});
}

template <class T>
auto put(const Sink& sink, const T& text, Rank<8>)
    -> If<std::is_same<decltype(text.c_str()), const char*>::value> {
  putText(sink, text, hashOf(text, 0, Best()));
}

/// A text that is only pointed to. It cannot be changed.
template <class T>
If<std::is_same<typename std::decay<T>::type, const char*>::value ||
   std::is_same<typename std::decay<T>::type, char*>::value>
put(const Sink& sink, T&& text, Rank<6>) {
  const char* first = text;
  const Hash hash = hashOf(first, first ? __builtin_strlen(first) : 0, 0);
  addCell(sink.cells, sink.row, {numberFor(hash), nullptr, nullptr, 0, CellKind::Text});
}

/// A std::optional number, which is missing while it has none.
template <class T>
auto put(const Sink& sink, const T& maybe, Rank<5>)
    -> decltype(maybe.has_value(), If<std::is_arithmetic<typename T::value_type>::value>()) {
  using Number = typename T::value_type;
  static const Access access = {[](const Cell& cell, double value, const void*) {
                                  *static_cast<T*>(cell.object) =
                                      __builtin_isnan(value) ? T() : T(static_cast<Number>(value));
                                },
                                nullptr, nullptr};
  Cell cell = cellOf<Number>(maybe.value_or(0), &open(maybe), &access);
  if (!maybe.has_value()) cell.value = __builtin_nan("");
  addCell(sink.cells, sink.row, cell);
}

/// An element of a std::vector<bool>.
template <class T>
auto put(const Sink& sink, const T& bit, Rank<7>)
    -> decltype(open(bit).flip(), void(static_cast<bool>(bit))) {
  put(sink, static_cast<bool>(bit), Best());
}

template <class T>
void put(const Sink&, const T&, Rank<0>) {}

template <class Matrix, class Count>
void putGrid(const Sink& sink, Matrix& matrix, Count rows, Count columns) {
  for (Count r = 0; r < rows; ++r)
    for (Count c = 0; c < columns; ++c)
      put(Sink{sink.cells, sink.rowOf(r, c, rows), Axis::Within}, matrix(r, c), Best());
}

/// `type` is a letter as in Python's struct module.
void putStored(const Sink& sink, Size row, void* address, char type);

/// OpenCV.
template <class T>
auto putAll(const Sink& sink, const T& mat, Rank<8>)
    -> decltype(mat.depth(), mat.elemSize1(), void(mat.ptr(0))) {
  const Size width = mat.cols * mat.channels();
  for (int r = 0; r < mat.rows; ++r)
    for (Size c = 0; c < width; ++c)
      putStored(sink, sink.rowOf(r, c, mat.rows), open(mat).ptr(r) + c * mat.elemSize1(),
                "BbHhifde"[mat.depth()]);
}

/// libtorch. All axes after the first count as one.
template <class T>
auto putAll(const Sink& sink, const T& tensor, Rank<7>)
    -> decltype(tensor.numel(), tensor.scalar_type(), void(tensor.stride(0))) {
  if (!tensor.defined() || !tensor.device().is_cpu() || tensor.numel() == 0) return;
  const int type = static_cast<int>(tensor.scalar_type());
  const Size count = tensor.numel(), rows = tensor.dim() ? tensor.size(0) : 1;
  for (Size i = 0; i < count && type < 12; ++i) {
    Size offset = 0, rest = i;
    for (int axis = tensor.dim(); axis-- > 0; rest /= tensor.size(axis))
      offset += rest % tensor.size(axis) * tensor.stride(axis);
    putStored(sink, sink.rowOf(i / (count / rows), i % (count / rows), rows),
              static_cast<char*>(tensor.data_ptr()) + offset * tensor.element_size(),
              "BbhiqefdxxxB"[type]);
  }
}

/// Armadillo.
template <class T>
auto putAll(const Sink& sink, const T& mat, Rank<6>)
    -> decltype(mat.memptr(), void(mat.colptr(0))) {
  putGrid(sink, open(mat), mat.n_rows, mat.n_cols);
}

/// dlib.
template <class T>
auto putAll(const Sink& sink, const T& mat, Rank<5>) -> decltype(mat.nr(), void(mat(0, 0))) {
  putGrid(sink, open(mat), mat.nr(), mat.nc());
}

/// An expression of Eigen or Armadillo.
template <class T>
auto putAll(const Sink& sink, const T& expression, Rank<4>)
    -> If<!std::is_same<Plain<decltype(expression.eval())>, T>::value &&
          !std::is_base_of<Plain<decltype(expression.eval())>, T>::value>;

/// Eigen, and classes like it.
template <class T>
auto putAll(const Sink& sink, const T& mat, Rank<3>)
    -> decltype(mat.rows() + mat.cols(), void(open(mat)(0, 0))) {
  putGrid(sink, open(mat), mat.rows(), mat.cols());
}

template <class T>
auto putAll(const Sink& sink, const T& mat, Rank<2>)
    -> decltype(mat.rows + mat.cols, void(open(mat)(0, 0))) {
  putGrid(sink, open(mat), mat.rows, mat.cols);
}

/// A std::valarray.
template <class T>
auto putAll(const Sink& sink, const T& items, Rank<2>) -> decltype(void(items.cshift(0))) {
  for (Size i = 0; i < items.size(); ++i)
    put(Sink{sink.cells, sink.axis == Axis::Within ? sink.row : i, Axis::Within}, open(items)[i],
        Best());
}

template <class T>
auto putRow(const Sink& sink, const T& items, Rank<1>)
    -> decltype(addCells(sink.cells, 0, items.data(), items.size()), bool()) {
  if (sink.axis == Axis::Within) addCells(sink.cells, sink.row, items.data(), items.size());
  return sink.axis == Axis::Within;
}

template <class T>
bool putRow(const Sink&, const T&, Rank<0>) {
  return false;
}

/// A sequence of numbers or texts.
template <class T>
auto putAll(const Sink& sink, const T& items, Rank<1>)
    -> If<!std::is_same<Plain<decltype(*items.begin())>, char>::value> {
  if (putRow(sink, items, Best())) return;
  Size index = 0;
  for (auto&& item : open(items)) {
    const Sink one{sink.cells, sink.axis == Axis::Within ? sink.row : index, Axis::Within};
    put(one, item, Best());
    ++index;
  }
}

template <class T>
auto putAll(const Sink& sink, const T& bits, Rank<9>) -> decltype(void(open(bits)[0].flip())) {
  for (Size i = 0; i < bits.size(); ++i)
    addCell(sink.cells, sink.axis == Axis::Within ? sink.row : i,
            cellOf<bool>(bits[i], &open(bits), accessBy<&setBit<T>>(), i));
}

/// A map or a set, such as the words of a document. Its keys cannot be changed one by one.
template <class T>
void putKeyed(const Sink& sink, const T& items) {
  Hash sum = 0;
  for (const auto& item : items) sum += hashOf(item, 0, Best());
  putText(sink, items, sum);
}

template <class T>
void putAll(const Sink& sink, const T& single, Rank<0>) {
  put(sink, open(single), Best());
}

template <class T>
auto putAll(const Sink& sink, const T& expression, Rank<4>)
    -> If<!std::is_same<Plain<decltype(expression.eval())>, T>::value &&
          !std::is_base_of<Plain<decltype(expression.eval())>, T>::value> {
  putAll(sink, expression.eval(), Best());
}

} // namespace leakproof_probe
