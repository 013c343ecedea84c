// Gets the predictions out of library calls that return only a score. Each such call is preceded
// by `scored` with the same arguments, and the shape of those picks the way.
#pragma once

#include "runtime/probe/probes.h"

namespace arma {
template <class>
class Row;
}

namespace leakproof_probe {

/// Cross-validation inside a library passes the probes that follow the score's.
inline void startRun(int score) { visit(score ? score + RunStarts : 0); }
inline void startRound(int score) { visit(score ? score + RoundStarts : 0); }

/// mlpack's classifiers.
template <class Model, class X, class Y, class Row = arma::Row<typename Y::elem_type>>
auto score(Rank<9>, int probe, const Model& model, const X& x, const Y& y)
    -> decltype(void(open(model).Classify(x.eval(), std::declval<Row&>()))) {
  Row predicted;
  open(model).Classify(x.eval(), predicted);
  compared(probe, y, predicted);
}

/// mlpack's regressions.
template <class Model, class X, class Y, class Row = arma::Row<typename Y::elem_type>>
auto score(Rank<8>, int probe, const Model& model, const X& x, const Y& y)
    -> decltype(void(open(model).Predict(x.eval(), std::declval<Row&>()))) {
  Row predicted;
  open(model).Predict(x.eval(), predicted);
  compared(probe, y, predicted);
}

/// dlib's decision functions.
template <class Model, class X, class Y>
auto score(Rank<7>, int probe, const Model& model, const X& x, const Y& y)
    -> decltype(y.size(), void(open(model)(x[0]))) {
  for (Size i = 0; i < y.size(); ++i) compared(probe, y[i], open(model)(x[i]));
}

/// OpenCV's calcError.
template <class Model, class Data, class Flag, class Output>
auto score(Rank<6>, int probe, const Model& model, const Data& data, const Flag& onTest,
           const Output&) -> decltype(void(model.predict(data->getTestSamples()))) {
  const bool hasTest = onTest && data->getNTestSamples() > 0;
  const auto x = hasTest ? data->getTestSamples() : data->getTrainSamples();
  auto predicted = x.clone();
  model.predict(x, predicted);
  compared(probe, hasTest ? data->getTestResponses() : data->getTrainResponses(), predicted);
}

/// Which fold a row is in, where each class is cut into even runs.
template <class Y>
Size foldOf(const Y& y, Size row, Size folds) {
  Size before = 0, alike = 0;
  for (Size i = 0; i < y.size(); ++i) {
    alike += y[i] == y[row];
    before += y[i] == y[row] && i < row;
  }
  return alike < folds ? row * folds / y.size() : before * folds / alike;
}

template <class X, class Y>
void passSide(int probe, const X& x, const Y& y) {
  Point point(probe);
  if (!point.hasOrders()) return;
  point.nextTable();
  point.beforeRows();
  for (const auto& sample : x) {
    point.nextRow();
    point.add(sample);
  }
  point.nextTable();
  point.add(y, Axis::Rows);
}

/// dlib's cross-validation shows nothing of its folds, so the same trainer is run on like ones.
template <class Trainer, class X, class Y, class Count, class = If<std::is_integral<Count>::value>>
auto score(Rank<5>, int probe, const Trainer& trainer, const X& x, const Y& y, const Count& folds)
    -> decltype(void(trainer.train(x, y)(x[0]))) {
  startRun(probe);
  for (Count fold = 0; fold < folds; ++fold) {
    X trainX, testX;
    Y trainY, testY;
    for (Size i = 0; i < y.size(); ++i) {
      const bool isHeldOut = foldOf(y, i, folds) == static_cast<Size>(fold);
      (isHeldOut ? testX : trainX).push_back(x[i]);
      (isHeldOut ? testY : trainY).push_back(y[i]);
    }
    passSide(probe + TrainingSide, trainX, trainY);
    passSide(probe + HeldOutSide, testX, testY);
    startRound(probe);
    score(Best(), probe, trainer.train(trainX, trainY), testX, testY);
  }
}

template <class... Arguments>
void score(Rank<0>, int, const Arguments&...) {}

/// A model behind a pointer.
template <class Pointer, class... Arguments>
auto score(Rank<1>, int probe, const Pointer& model, const Arguments&... arguments)
    -> decltype(void(*model)) {
  score(Best(), probe, *model, arguments...);
}

template <class... Arguments>
void scored(int probe, const Arguments&... arguments) {
  if (probe != 0) score(Best(), probe, arguments...);
}

template <class Report>
class Afterwards {
public:
  Afterwards(int probe, Report report) : probe_(probe), report_(report) {}
  Afterwards(Afterwards&& other) noexcept : probe_(other.probe_), report_(other.report_) {
    other.probe_ = 0;
  }
  ~Afterwards() {
    if (probe_ != 0) report_(probe_);
  }

private:
  int probe_;
  Report report_;
};

/// For a call whose model says where its predictions are: reports them when the expression ends.
template <class Report>
Afterwards<Report> afterwards(int probe, Report report) {
  return {probe, report};
}

int& watchingProbe();

template <class Metric>
struct Watched : Metric {
  template <class Model, class X, class Y>
  static double Evaluate(Model& model, const X& x, const Y& y) { // NOLINT: mlpack's name for it
    startRound(watchingProbe());
    scored(watchingProbe(), model, x, y);
    return Metric::Evaluate(model, x, y);
  }
};

/// Keeps the compiler from moving reads and writes across a call that is made through `watched`.
struct Fence {
  Fence() { asm volatile("" ::: "memory"); }
  ~Fence() { asm volatile("" ::: "memory"); }
};

/// mlpack's cross-validation calls its metric once for each fold. The metric is a template argument
/// with no data, so the object is laid out the same with another.
template <template <class...> class Folds, class Model, class Metric, class... Rest>
auto watched(int probe, Folds<Model, Metric, Rest...>& folds, const Fence& = Fence())
    -> decltype(void(Metric::NeedsMinimization),
                std::declval<Folds<Model, Watched<Metric>, Rest...>&>()) {
  watchingProbe() = probe;
  startRun(probe);
  return reinterpret_cast<Folds<Model, Watched<Metric>, Rest...>&>(folds);
}

template <template <class, class, class, class, class> class Folds>
struct Marked {
  template <class A, class B, class C, class D, class E>
  struct Runs : Folds<A, B, C, D, E> {
    template <class... Settings>
    double Evaluate(const Settings&... settings) { // NOLINT: mlpack's name for it
      startRun(watchingProbe());
      return Folds<A, B, C, D, E>::Evaluate(settings...);
    }
  };
};

/// mlpack's tuner holds a cross-validation, which it runs once for each setting.
template <
    template <class, class, template <class, class, class, class, class> class, class, class, class,
              class> class Tuner,
    class Model, class Metric, template <class, class, class, class, class> class Folds,
    class Search, class X, class Y, class W,
    class Result = Tuner<Model, Watched<Metric>, Marked<Folds>::template Runs, Search, X, Y, W>>
Result& watched(int probe, Tuner<Model, Metric, Folds, Search, X, Y, W>& tuner,
                const Fence& = Fence()) {
  watchingProbe() = probe;
  visit(probe ? probe + SearchStarts : 0);
  return reinterpret_cast<Result&>(tuner);
}

template <class T>
T&& watched(int, T&& other) {
  return std::forward<T>(other);
}

} // namespace leakproof_probe
