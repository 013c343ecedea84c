#include "data.h"

#include <leakproof/run.h>

#include <fstream>

namespace examples {

Table digits() {
  constexpr int rows = 1797, pixels = 64;
  Table table{Eigen::MatrixXd(rows, pixels), Eigen::VectorXd(rows)};
  std::ifstream in(DIGITS_CSV);
  for (int row = 0; row < rows; ++row) {
    for (int pixel = 0; pixel < pixels; ++pixel) (in >> table.x(row, pixel)).ignore();
    in >> table.y(row);
  }
  if (!in) throw std::runtime_error("cannot read the digits from " DIGITS_CSV);
  return table;
}

Table noise(Eigen::Index rows, Eigen::Index features, std::uint64_t seed) {
  leakproof::Random random(seed);
  Table table{Eigen::MatrixXd(rows, features), Eigen::VectorXd(rows)};
  for (double& cell : table.x.reshaped()) cell = random.normal();
  for (double& label : table.y) label = static_cast<double>(random.below(2));
  return table;
}

} // namespace examples
