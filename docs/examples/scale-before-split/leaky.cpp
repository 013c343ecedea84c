// Standardises the Wisconsin breast cancer data, then splits it. The held-out rows shape the means
// and deviations: a real leak, and here a harmless one.
// Usage: leaky /usr/lib/python3/dist-packages/sklearn/datasets/data/breast_cancer.csv
#include <Eigen/Core>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

/// 30 measurements and the diagnosis in each line, after one line of heading.
static std::vector<std::vector<double>> readRows(const char* path) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::istringstream cells(line);
    std::vector<double> row;
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(std::stod(cell));
    rows.push_back(row);
  }
  return rows;
}

struct Scaler {
  Eigen::RowVectorXd mean, deviation;

  void fit(const Eigen::MatrixXd& x) {
    mean = x.colwise().mean();
    deviation = (x.rowwise() - mean).array().square().colwise().mean().sqrt();
  }

  Eigen::MatrixXd transform(const Eigen::MatrixXd& x) const {
    return (x.rowwise() - mean).array().rowwise() / deviation.array();
  }
};

static Eigen::VectorXd trainLogistic(const Eigen::MatrixXd& x, const Eigen::VectorXd& y) {
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(x.cols());
  for (int step = 0; step < 200; ++step) {
    const Eigen::VectorXd probability = 1 / (1 + (-(x * weights)).array().exp());
    weights += 0.001 * x.transpose() * (y - probability);
  }
  return weights;
}

int main(int argc, char** argv) {
  std::vector<std::vector<double>> rows = readRows(argc > 1 ? argv[1] : "");
  if (rows.empty()) {
    std::fprintf(stderr, "give the path of scikit-learn's breast_cancer.csv\n");
    return 2;
  }
  std::mt19937 random(std::random_device{}());
  std::shuffle(rows.begin(), rows.end(), random);

  const int count = static_cast<int>(rows.size());
  Eigen::MatrixXd x(count, 30);
  Eigen::VectorXd y(count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < 30; ++j) x(i, j) = rows[i][j];
    y(i) = rows[i][30];
  }
  const int trainCount = count * 3 / 4, testCount = count - trainCount;

  Scaler scaler;
  scaler.fit(x);
  const Eigen::MatrixXd trainX = scaler.transform(x.topRows(trainCount));
  const Eigen::MatrixXd testX = scaler.transform(x.bottomRows(testCount));
  const Eigen::VectorXd trainY = y.head(trainCount), testY = y.tail(testCount);

  const Eigen::VectorXd weights = trainLogistic(trainX, trainY);
  const Eigen::ArrayXd predicted = ((testX * weights).array() > 0).cast<double>();
  std::printf("test accuracy: %.3f\n", (predicted == testY.array()).cast<double>().mean());
}
