// The probes that leakproof writes into a copy of the user's source. They hold no logic: they
// report cells, and change those that the trial's orders name.
#pragma once

#include "runtime/probe/cells.h"

namespace leakproof_probe {

/// A function that is called from several places learns from which. A probe that is not meant for
/// this call gets the number 0, and does nothing.
void callFrom(int function, int call);
bool isCalledFrom(int function, int call);

void visit(int probe);
/// For code that may run very often.
void visitOnce(int probe);

/// Whether the trial has orders that the probe has yet to carry out.
bool isWanted(int probe);

/// A place between two statements, and the tables that are in reach there.
class Point {
public:
  explicit Point(int probe);
  /// Carries out the orders.
  ~Point();
  Point(const Point&) = delete;
  Point& operator=(const Point&) = delete;

  bool hasOrders() const { return state_ != nullptr; }
  void nextTable();
  /// Goes before the loop over rows, and `nextRow` at the start of its body.
  void beforeRows() { row_ = static_cast<Size>(-1); }
  void nextRow() { ++row_; }

  template <class T>
  void add(const T& cells, Axis axis = Axis::Within) {
    putAll(Sink{table(), row_, axis}, cells, Best());
  }

  template <class T>
  void addKeyed(const T& items) {
    putKeyed(Sink{table(), row_, Axis::Within}, items);
  }

  /// For rows that follow each other in one run of numbers.
  template <class Items>
  void addFlat(Items&& items, Size width) {
    Size index = 0;
    if (width == 0) return;
    for (auto&& item : items) put(Sink{table(), index++ / width, Axis::Within}, item, Best());
  }

private:
  Cells& table();

  struct State;
  State* state_ = nullptr;
  Size row_ = 0;
};

template <class T>
struct Run {
  T* first;
  Size count;
  T* data() const { return first; }
  Size size() const { return count; }
  T* begin() const { return first; }
  T* end() const { return first + count; }
};

template <class T, Size N>
Size roomIn(const T (&)[N], Rank<2>) {
  return N;
}

template <class T>
auto roomIn(const T& items, Rank<1>) -> decltype(static_cast<Size>(items.size())) {
  return items.size();
}

template <class T>
Size roomIn(const T&, Rank<0>) {
  return static_cast<Size>(-1);
}

/// The first `count` elements of an array, as far as it has them, or of what a pointer leads to.
template <class Array, class Count>
auto first(const Array& array, Count count)
    -> Run<typename std::remove_reference<decltype(array[0])>::type> {
  const Size wanted = count > 0 ? static_cast<Size>(count) : 0, room = roomIn(array, Best());
  return {wanted && room ? &array[0] : nullptr, wanted < room ? wanted : room};
}

/// A prediction that is never a value of its own shows in the truth's `Shortfall`, which is the
/// truth less the prediction, or in the opposite `Excess`.
enum class Side : unsigned char { Truth, Prediction, Shortfall, Excess };

/// Each thread has its own. The two sides are reported together once both have been given.
Cells& operand(int probe, Side side);
void operandGiven(int probe, Side side);

void name(Cells& operand, const char* text);

/// Labels that are texts are shown by name.
template <class T>
auto giveName(Cells& operand, const T& label, Rank<1>)
    -> If<std::is_same<decltype(label.c_str()), const char*>::value> {
  name(operand, label.c_str());
}

template <class T>
void giveName(Cells&, const T&, Rank<0>) {}

template <class T>
void give(int probe, Side side, const T& values) {
  if (probe == 0) return;
  Cells& cells = operand(probe, side);
  putAll(Sink{cells, 0, Axis::Within}, values, Best());
  giveName(cells, values, Best());
  operandGiven(probe, side);
}

/// Wraps one operand of the comparison that scores a prediction.
template <class T>
T&& seen(int probe, Side side, T&& values) {
  give(probe, side, values);
  return std::forward<T>(values);
}

template <class Truth, class Prediction>
void compared(int probe, const Truth& truth, const Prediction& prediction) {
  give(probe, Side::Truth, truth);
  give(probe, Side::Prediction, prediction);
}

void decide(int probe, const double* outcome);

template <class T>
If<std::is_arithmetic<T>::value> noteOutcome(int probe, const T& outcome, Rank<1>) {
  const double number = static_cast<double>(outcome);
  decide(probe, &number);
}

template <class T>
void noteOutcome(int probe, const T&, Rank<0>) {
  decide(probe, nullptr);
}

/// Wraps the comparison that picks a winner.
template <class T>
T decided(int probe, T&& outcome) {
  noteOutcome(probe, outcome, Best());
  return std::forward<T>(outcome);
}

template <class Labels>
void manualLabels(const Labels& labels) {
  Point point(ManualLabels);
  if (!point.hasOrders()) return;
  point.nextTable();
  point.add(labels, Axis::Longest);
}

} // namespace leakproof_probe

// What leakproof/probe.h leaves empty in any other build.
#define LEAKPROOF_LABELS(labels) ::leakproof_probe::manualLabels(labels)
#define LEAKPROOF_SCORE(truth, predicted)                                                          \
  ::leakproof_probe::compared(::leakproof_probe::ManualScore, truth, predicted)
