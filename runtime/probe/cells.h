// Reaches the cells of any container by what its type can do, so no library's header is needed.
// This is compiled into the user's program: C++11, and no standard class in what is linked.
#pragma once

#include "runtime/probe/protocol.h"

#include <cstddef>
#include <type_traits>
#include <utility>

namespace leakproof_probe {

using Size = std::size_t;

/// `set` is null for a cell that cannot be changed.
struct Cell {
  CellKind kind;
  double value;
  void* object;
  Size index;
  void (*set)(const Cell&, double value, const char* text);
  /// Valid while the cell is being added.
  const char* text;
};

struct Cells;
void addCell(Cells& cells, Size row, const Cell& cell);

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
using Best = Rank<9>;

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

template <class T>
void setNumber(const Cell& cell, double value, const char*) {
  *static_cast<T*>(cell.object) = static_cast<T>(static_cast<typename NumberOf<T>::Type>(value));
}

template <class T>
void setText(const Cell& cell, double, const char* text) {
  if (text) *static_cast<T*>(cell.object) = text;
}

template <class T>
void setBit(const Cell& cell, double value, const char*) {
  (*static_cast<T*>(cell.object))[cell.index] = value != 0;
}

template <class T>
If<std::is_arithmetic<Plain<T>>::value || std::is_enum<Plain<T>>::value> put(const Sink& sink,
                                                                             T&& number, Rank<9>) {
  using Number = Plain<T>;
  addCell(sink.cells, sink.row,
          {std::is_floating_point<Number>::value ? CellKind::Real : CellKind::Whole,
           static_cast<double>(static_cast<typename NumberOf<Number>::Type>(number)),
           &open<Number>(number), 0,
           std::is_lvalue_reference<T>::value ? &setNumber<Number> : nullptr, nullptr});
}

template <class T>
auto put(const Sink& sink, const T& text, Rank<8>)
    -> If<std::is_same<decltype(text.c_str()), const char*>::value> {
  addCell(sink.cells, sink.row, {CellKind::Text, 0, &open(text), 0, &setText<T>, text.c_str()});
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

/// A sequence of numbers or texts.
template <class T>
auto putAll(const Sink& sink, const T& items, Rank<1>)
    -> If<!std::is_same<Plain<decltype(*items.begin())>, char>::value> {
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
            {CellKind::Whole, bits[i] ? 1.0 : 0.0, &open(bits), i, &setBit<T>, nullptr});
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
