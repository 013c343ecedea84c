// Hand-written models. None inherits anything: each is a lambda that returns a lambda.
#pragma once

#include <leakproof/model.h>

namespace examples {

/// The numbers of the `count` features with the highest ANOVA F.
std::vector<int> bestFeatures(const Eigen::MatrixXd& x, const Eigen::VectorXd& y, int count);

/// logistic() on the `count` features that are best on its training rows.
leakproof::Model logisticOnBest(int count);

/// Logistic regression for the labels 0 and 1, with scikit-learn's default penalty.
leakproof::Model logistic();

/// The vote of the `k` nearest training rows, in the `features` best features.
leakproof::Model nearestNeighbours(int k, int features = 64);

/// Gaussian naive Bayes, as scikit-learn's GaussianNB.
leakproof::Model naiveBayes();

} // namespace examples
