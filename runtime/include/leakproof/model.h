/// A model is a callable that takes the training rows and returns a predictor, itself a callable:
///
///     const Model mean("mean", [](const Rows& train) {
///       return [mean = train.y.mean()](const Eigen::MatrixXd& x) {
///         return Eigen::VectorXd::Constant(x.rows(), mean);
///       };
///     });
///
/// Take `const RowsF&` and Eigen::MatrixXf to work in float. The rows live as long as the
/// predictor, which may refer to them. Fits run on several threads at once unless told otherwise.
///
/// A predictor returns one of:
/// - a vector of labels, of numbers, or for clustering of each row's likelihood;
/// - a matrix of class probabilities laid out like `x`, whose classes are Rows::classes when it has
///   that many, and otherwise 0, 1, 2 and so on;
/// - a Prediction.
#pragma once

#include "leakproof/dataset.h"

#include <Eigen/Core>

#include <functional>
#include <numeric>
#include <string>

namespace leakproof {

/// A copy of some rows of a data set, and of nothing else.
template <class Scalar>
struct BasicRows {
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  /// In the data set's layout.
  Matrix x;
  /// Empty for clustering.
  Vector y;
  /// Empty when the data set has none.
  Vector weights;
  Layout layout = Layout::SamplesInRows;
  /// The labels in `y`, ascending; empty unless the task is classification.
  std::vector<Label> classes;
  /// Where these rows are in the data set.
  Indices rows;
  /// Draw all randomness from this, and the result will not depend on the threads.
  std::uint64_t seed = 0;
};
using Rows = BasicRows<double>;
using RowsF = BasicRows<float>;

/// A model's answers. It copies what it is made from.
struct Prediction {
  Prediction() = default;
  /// With `answers` empty, the likeliest class is the answer.
  explicit Prediction(const Values& answers, const Samples& table = {},
                      std::vector<Label> columns = {});

  std::vector<double> values;
  /// Optional: a row per sample, a column for each of `classes`.
  Samples probabilities;
  std::vector<Label> classes;
};

/// Says whether a model uses the row with this number. Empty keeps every row.
using RowFilter = std::function<bool(std::size_t row)>;

namespace detail {

// Eigen objects are made and destroyed in these templates, never inside the library: how Eigen
// allocates depends on compiler flags such as -march, which may differ between the two.

using Predictor = std::function<Prediction(const Samples& features, const Indices& rows)>;

struct Training {
  const Dataset& data;
  const Indices& rows;
  const std::vector<Label>& classes;
  std::uint64_t seed;
};

Prediction predictionOf(Strided output, Layout layout, std::size_t rows);

template <class Scalar>
typename BasicRows<Scalar>::Matrix matrixOf(const Samples& features, const Indices& rows) {
  auto height = static_cast<Eigen::Index>(rows.size());
  auto width = static_cast<Eigen::Index>(features.columns());
  if (features.layout() == Layout::SamplesInColumns) std::swap(height, width);
  typename BasicRows<Scalar>::Matrix matrix(height, width);
  features.gather(rows, matrix.data());
  return matrix;
}

template <class Scalar>
BasicRows<Scalar> rowsOf(const Training& training) {
  const auto vectorOf = [&](const Values& values) {
    const std::vector<double> kept = values.select(training.rows);
    typename BasicRows<Scalar>::Vector vector(static_cast<Eigen::Index>(kept.size()));
    std::copy(kept.begin(), kept.end(), vector.data());
    return vector;
  };
  const Dataset& data = training.data;
  return {matrixOf<Scalar>(data.features, training.rows),
          vectorOf(data.targets),
          vectorOf(data.weights),
          data.features.layout(),
          training.classes,
          training.rows,
          training.seed};
}

template <class Scalar, class Predict>
Predictor predictorOf(Predict predict, std::shared_ptr<const void> trainingRows = nullptr) {
  return [trainingRows, held = std::make_shared<Predict>(std::move(predict))](
             const Samples& features, const Indices& rows) {
    const auto x = matrixOf<Scalar>(features, rows);
    auto output = (*held)(x);
    if constexpr (std::is_same_v<decltype(output), Prediction>)
      return output;
    else
      return predictionOf(view(output), features.layout(), rows.size());
  };
}

/// float for a callable that takes RowsF only, and otherwise double.
template <class Callable, class... Rest>
using ScalarFor =
    std::conditional_t<std::is_invocable_v<const Callable&, const Rows&, Rest...>, double, float>;

} // namespace detail

/// A copy of every row, for a Pipeline that works on the whole table. `classes` is left empty.
template <class Scalar = double>
BasicRows<Scalar> copyRows(const Dataset& data) {
  Indices rows(data.features.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return detail::rowsOf<Scalar>({data, rows, {}, 0});
}

struct Model {
  /// `learn` is called as const, so that nothing carries over from one fold to the next.
  template <class Learn>
  Model(std::string label, Learn learn, RowFilter keep = nullptr)
      : name(std::move(label)), filter(std::move(keep)) {
    using Scalar = detail::ScalarFor<Learn>;
    static_assert(std::is_invocable_v<const Learn&, const BasicRows<Scalar>&>,
                  "a model takes `const leakproof::Rows&` or `const RowsF&`, and is not mutable");
    fit = [held = std::make_shared<Learn>(std::move(learn))](const detail::Training& training) {
      const auto rows = std::make_shared<BasicRows<Scalar>>(detail::rowsOf<Scalar>(training));
      return detail::predictorOf<Scalar>(std::as_const(*held)(std::as_const(*rows)), rows);
    };
  }

  std::string name;
  /// Applies to the rows that the model is fitted on and to those that it is scored on.
  RowFilter filter;
  std::function<detail::Predictor(const detail::Training&)> fit;

private:
  Model() = default;
  friend Model majorityModel();
};

/// Always answers the commonest training class, with the classes' shares as probabilities; for
/// regression, the training mean.
Model majorityModel();

/// Prints the name.
std::ostream& operator<<(std::ostream& out, const Model& model);

struct FittedModel {
  std::string name;
  RowFilter filter;
  detail::Predictor predictor;
};

/// Wraps a predictor that was fitted elsewhere, such as one loaded from a file.
template <class Scalar = double, class Predict>
FittedModel fitted(std::string name, Predict predict, RowFilter filter = nullptr) {
  return {std::move(name), std::move(filter), detail::predictorOf<Scalar>(std::move(predict))};
}

/// A user's model threw, or gave an answer that cannot be scored. What it threw is nested inside.
class ModelError : public std::runtime_error {
public:
  ModelError(const std::string& message, std::optional<std::size_t> fold)
      : std::runtime_error(message), fold_(fold) {}
  /// Counted from 0, though messages and reports count from 1. Empty outside cross-validation.
  std::optional<std::size_t> fold() const { return fold_; }

private:
  std::optional<std::size_t> fold_;
};

} // namespace leakproof
