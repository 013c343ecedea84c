#include "learners.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <map>
#include <numeric>

namespace examples {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using leakproof::Model;
using leakproof::Rows;

namespace {

/// Per class: its label, its rows, and each feature's mean and variance (a row per class).
struct ClassMoments {
  ArrayXd labels, counts;
  ArrayXXd means, variances;
};

ClassMoments momentsOf(const MatrixXd& x, const VectorXd& y) {
  std::map<double, std::vector<Index>> rowsOf;
  for (Index row = 0; row < y.size(); ++row) rowsOf[y(row)].push_back(row);
  const auto classes = static_cast<Index>(rowsOf.size());
  ClassMoments moments{ArrayXd(classes), ArrayXd(classes), ArrayXXd(classes, x.cols()),
                       ArrayXXd(classes, x.cols())};
  ArrayXd cells(y.size());
  for (Index feature = 0; feature < x.cols(); ++feature) {
    Index index = 0;
    for (const auto& [label, rows] : rowsOf) {
      auto own = cells.head(static_cast<Index>(rows.size()));
      for (Index i = 0; i < own.size(); ++i) own(i) = x(rows[i], feature);
      const double mean = own.mean();
      moments.labels(index) = label;
      moments.counts(index) = static_cast<double>(rows.size());
      moments.means(index, feature) = mean;
      moments.variances(index++, feature) = (own - mean).square().mean();
    }
  }
  return moments;
}

/// Each feature's variance between the classes, and within them.
std::pair<ArrayXd, ArrayXd> splitVariance(const ClassMoments& moments) {
  const ArrayXd shares = moments.counts / moments.counts.sum();
  ArrayXd between(moments.means.cols()), within(moments.means.cols());
  for (Index feature = 0; feature < between.size(); ++feature) {
    const auto means = moments.means.col(feature);
    between(feature) = (shares * (means - (shares * means).sum()).square()).sum();
    within(feature) = (shares * moments.variances.col(feature)).sum();
  }
  return {between, within};
}

MatrixXd withIntercept(const MatrixXd& x) {
  MatrixXd wider = MatrixXd::Ones(x.rows(), x.cols() + 1);
  wider.leftCols(x.cols()) = x;
  return wider;
}

ArrayXd sigmoid(const VectorXd& z) { return 1 / (1 + (-z.array()).exp()); }

/// Newton's method. Returns a predictor of both classes' probabilities.
auto fitLogistic(const MatrixXd& x, const VectorXd& y) {
  const MatrixXd design = withIntercept(x);
  VectorXd penalty = VectorXd::Ones(design.cols());
  penalty(x.cols()) = 0;
  VectorXd weights = VectorXd::Zero(design.cols());
  for (int step = 0; step < 10; ++step) {
    const ArrayXd p = sigmoid(design * weights);
    MatrixXd hessian = design.transpose() * (design.array().colwise() * (p * (1 - p))).matrix();
    hessian.diagonal() += penalty;
    const VectorXd gradient = design.transpose() * (p.matrix() - y) + penalty.cwiseProduct(weights);
    weights -= hessian.ldlt().solve(gradient);
  }
  return [weights](const MatrixXd& rows) {
    MatrixXd probabilities(rows.rows(), 2);
    probabilities.col(1) = sigmoid(withIntercept(rows) * weights);
    probabilities.col(0) = 1 - probabilities.col(1).array();
    return probabilities;
  };
}

} // namespace

std::vector<int> bestFeatures(const MatrixXd& x, const VectorXd& y, int count) {
  const auto [between, within] = splitVariance(momentsOf(x, y));
  const ArrayXd f = between / (within + 1e-300);
  std::vector<int> order(x.cols());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](int a, int b) { return std::pair(-f(a), a) < std::pair(-f(b), b); });
  order.resize(std::min<std::size_t>(count, order.size()));
  return order;
}

Model logistic() {
  return {"logistic regression", [](const Rows& train) { return fitLogistic(train.x, train.y); }};
}

Model logisticOnBest(int count) {
  return {"selection, then logistic regression", [count](const Rows& train) {
            const std::vector<int> kept = bestFeatures(train.x, train.y, count);
            return [kept, predict = fitLogistic(train.x(Eigen::all, kept), train.y)](
                       const MatrixXd& x) { return predict(x(Eigen::all, kept)); };
          }};
}

Model nearestNeighbours(int k, int features) {
  const auto learn = [k, features](const Rows& train) {
    const std::vector<int> kept = bestFeatures(train.x, train.y, features);
    return [&train, k, kept, known = MatrixXd(train.x(Eigen::all, kept))](const MatrixXd& x) {
      MatrixXd distances = -2 * known * MatrixXd(x(Eigen::all, kept)).transpose();
      distances.colwise() += VectorXd(known.rowwise().squaredNorm());
      VectorXd predicted(x.rows());
      std::vector<std::pair<double, Index>> order(known.rows());
      for (Index row = 0; row < x.rows(); ++row) {
        for (Index other = 0; other < known.rows(); ++other)
          order[other] = {distances(other, row), other};
        std::partial_sort(order.begin(), order.begin() + k, order.end());
        std::map<double, int> votes;
        for (int i = 0, most = 0; i < k; ++i) {
          const double label = train.y(order[i].second);
          if (++votes[label] <= most) continue;
          most = votes[label];
          predicted(row) = label;
        }
      }
      return predicted;
    };
  };
  return {std::to_string(k) + "-NN", learn};
}

Model naiveBayes() {
  const auto learn = [](const Rows& train) {
    ClassMoments moments = momentsOf(train.x, train.y);
    const auto [between, within] = splitVariance(moments);
    moments.variances += 1e-9 * (between + within).maxCoeff();
    return [moments](const MatrixXd& x) {
      ArrayXd best = ArrayXd::Constant(x.rows(), INFINITY), predicted(x.rows()), cost(x.rows());
      for (Index c = 0; c < moments.labels.size(); ++c) {
        cost = moments.variances.row(c).log().sum() - 2 * std::log(moments.counts(c));
        for (Index feature = 0; feature < x.cols(); ++feature)
          cost += (x.col(feature).array() - moments.means(c, feature)).square() *
                  (1 / moments.variances(c, feature));
        predicted = (cost < best).select(moments.labels(c), predicted);
        best = best.min(cost);
      }
      return predicted;
    };
  };
  return {"naive Bayes", learn};
}

} // namespace examples
