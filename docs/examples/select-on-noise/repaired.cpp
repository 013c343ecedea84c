// Chooses the 20 features inside each fold, from its training rows. It scores about 50%, as it must
// on noise.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

using Rows = std::vector<std::vector<double>>;

/// The features whose means differ most between the two classes.
static std::vector<std::size_t> bestFeatures(const Rows& x, const std::vector<int>& y) {
  const std::size_t width = x[0].size();
  const double ones = std::accumulate(y.begin(), y.end(), 0.0);
  const double zeros = static_cast<double>(y.size()) - ones;
  std::vector<double> gap(width);
  for (std::size_t i = 0; i < x.size(); ++i)
    for (std::size_t j = 0; j < width; ++j) gap[j] += y[i] == 1 ? x[i][j] / ones : -x[i][j] / zeros;
  std::vector<std::size_t> best(width);
  std::iota(best.begin(), best.end(), 0);
  std::sort(best.begin(), best.end(),
            [&](std::size_t a, std::size_t b) { return std::abs(gap[a]) > std::abs(gap[b]); });
  best.resize(20);
  return best;
}

static Rows keep(const Rows& x, const std::vector<std::size_t>& features) {
  Rows kept(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    for (const std::size_t j : features) kept[i].push_back(x[i][j]);
  return kept;
}

struct LogisticRegression {
  std::vector<double> weights;
  double bias = 0;

  double probability(const std::vector<double>& row) const {
    double z = bias;
    for (std::size_t j = 0; j < row.size(); ++j) z += weights[j] * row[j];
    return 1 / (1 + std::exp(-z));
  }

  void train(const Rows& x, const std::vector<int>& y) {
    weights.assign(x[0].size(), 0);
    for (int epoch = 0; epoch < 30; ++epoch)
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double error = y[i] - probability(x[i]);
        bias += 0.02 * error;
        for (std::size_t j = 0; j < weights.size(); ++j) weights[j] += 0.02 * error * x[i][j];
      }
  }
};

int main() {
  const std::size_t rows = 100, folds = 5;
  std::mt19937 random(3);
  std::normal_distribution<double> noise;
  std::bernoulli_distribution coin;
  Rows x(rows, std::vector<double>(2000));
  std::vector<int> y(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    for (double& cell : x[i]) cell = noise(random);
    y[i] = coin(random) ? 1 : 0;
  }

  int right = 0;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    Rows trainX, testX;
    std::vector<int> trainY, testY;
    for (std::size_t i = 0; i < rows; ++i) {
      if (i % folds == fold) {
        testX.push_back(x[i]);
        testY.push_back(y[i]);
      } else {
        trainX.push_back(x[i]);
        trainY.push_back(y[i]);
      }
    }
    const std::vector<std::size_t> features = bestFeatures(trainX, trainY);
    trainX = keep(trainX, features);
    testX = keep(testX, features);

    LogisticRegression model;
    model.train(trainX, trainY);
    for (std::size_t i = 0; i < testX.size(); ++i) {
      const int predicted = model.probability(testX[i]) > 0.5 ? 1 : 0;
      if (predicted == testY[i]) ++right;
    }
  }
  std::printf("cross-validated accuracy: %.2f\n", right / static_cast<double>(rows));
}
