// The data sets of the examples.
#pragma once

#include <Eigen/Core>

#include <cstdint>

namespace examples {

struct Table {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
};

/// The UCI handwritten digits (E. Alpaydin and C. Kaynak), as scikit-learn ships them: 1,797 rows
/// of 64 pixels and a label. CMake unpacks the file.
Table digits();

/// Random features and random binary labels: nothing can be learned from it.
Table noise(Eigen::Index rows, Eigen::Index features, std::uint64_t seed);

} // namespace examples
