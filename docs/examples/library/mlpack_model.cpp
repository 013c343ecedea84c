// An mlpack model beside the majority baseline. mlpack keeps samples in columns; the data set says
// so, and the model then gets its rows that way, which Armadillo can wrap without a copy.
#include <leakproof/leakproof.h>
#include <mlpack/core.hpp>
#include <mlpack/methods/decision_tree.hpp>

#include <iostream>

using namespace leakproof;

static arma::mat wrap(const Eigen::MatrixXd& x) {
  return arma::mat(const_cast<double*>(x.data()), x.rows(), x.cols(), /*copy_aux_mem=*/false);
}

int main() {
  arma::mat table;
  if (!table.load(DIGITS_CSV, arma::csv_ascii)) return 1;
  const arma::mat pixels = table.head_cols(64).t();
  const Dataset data(samplesInColumns(pixels), table.col(64));

  const Model tree("decision tree", [](const Rows& train) {
    const auto labels =
        arma::conv_to<arma::Row<size_t>>::from(arma::vec(train.y.data(), train.y.size()));
    return
        [fitted = mlpack::DecisionTree<>(wrap(train.x), labels, 10, 3)](const Eigen::MatrixXd& x) {
          arma::Row<size_t> predicted;
          arma::mat probabilities;
          fitted.Classify(wrap(x), predicted, probabilities);
          return probabilities;
        };
  });

  CrossValidationOptions options;
  options.metrics = {metric::accuracy(), metric::f1(), metric::rocAuc()};
  const Evaluation result = crossValidate(data, {tree, majorityModel()}, options);
  std::cout << report::sentence(result) << "\n\n" << render(report::describe(result));
}
