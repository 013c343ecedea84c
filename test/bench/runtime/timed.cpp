// Times one piece of work on the arrays that compare.py saved, and prints the seconds, the growth
// of peak memory in MB, and an answer to check against the other side's.
// Usage: runtime_bench WORK FOLDER COUNT
#include "leakproof/leakproof.h"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>

using namespace leakproof;

namespace {

template <class T>
std::vector<T> load(const std::filesystem::path& file) {
  std::vector<T> values(std::filesystem::file_size(file) / sizeof(T));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(values.size() * sizeof(T)));
  return values;
}

/// Not getrusage, whose peak starts at that of the parent process.
double peakMegabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = NAN;
  status >> kilobytes;
  return kilobytes / 1024;
}

void time(const std::function<double()>& work) {
  using Clock = std::chrono::steady_clock;
  const double memoryBefore = peakMegabytes();
  // The first run also pays for starting the process, which the other side has behind it.
  double best = INFINITY, answer = 0;
  for (int run = 0; run < 2; ++run) {
    const auto start = Clock::now();
    answer = work();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::cout << best << ' ' << peakMegabytes() - memoryBefore << ' ' << answer << '\n';
}

/// scikit-learn's GaussianNB, for the classes 0, 1, 2 and so on. Samples in columns are how NumPy's
/// arrays lie in memory.
auto gaussianNaiveBayes(const Rows& train) {
  const auto classes = static_cast<Eigen::Index>(train.classes.size());
  const Eigen::ArrayXd origin = train.x.col(0);
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(classes);
  Eigen::ArrayXXd means = Eigen::ArrayXXd::Zero(train.x.rows(), classes), variances = means;
  for (Eigen::Index sample = 0; sample < train.x.cols(); ++sample) {
    const auto label = static_cast<Eigen::Index>(train.y(sample));
    const double* cells = train.x.col(sample).data();
    double *sums = means.col(label).data(), *squares = variances.col(label).data();
    for (Eigen::Index feature = 0; feature < origin.size(); ++feature) {
      const double offset = cells[feature] - origin(feature);
      sums[feature] += offset;
      squares[feature] += offset * offset;
    }
    ++counts(label);
  }
  const Eigen::ArrayXd overall =
      variances.rowwise().sum() / counts.sum() - (means.rowwise().sum() / counts.sum()).square();
  means.rowwise() /= counts.transpose();
  variances = variances.rowwise() / counts.transpose() - means.square() + 1e-9 * overall.maxCoeff();
  means.colwise() += origin;
  const Eigen::ArrayXd priorCosts = variances.log().colwise().sum().transpose() - 2 * counts.log();

  return [=, precisions = variances.inverse().eval()](const Eigen::MatrixXd& x) {
    Eigen::VectorXi predicted(x.cols());
    Eigen::ArrayXd costs(classes);
    for (Eigen::Index sample = 0; sample < x.cols(); ++sample) {
      for (Eigen::Index c = 0; c < classes; ++c)
        costs(c) = priorCosts(c) +
                   ((x.col(sample).array() - means.col(c)).square() * precisions.col(c)).sum();
      costs.minCoeff(&predicted(sample));
    }
    return predicted;
  };
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string work = argv[1];
  const std::filesystem::path folder = argv[2];
  const std::size_t count = std::stoul(argv[3]);

  if (work == "report") {
    const auto truth = load<Label>(folder / "0"), predicted = load<Label>(folder / "1");
    time([&] {
      const ClassificationReport result = classificationReport(truth, predicted);
      return render(report::describe(result)).empty() ? NAN : result.macro.f1;
    });
    return 0;
  }
  const auto a = load<double>(folder / "0"), b = load<double>(folder / "1");
  if (work == "bootstrap") time([&] { return pairedBootstrap(a, b, {{}, count}).high; });
  if (work == "duplicates")
    time([&] {
      const auto found = findNearDuplicates(Samples::of(a.data(), a.size() / count, count),
                                            Samples::of(b.data(), b.size() / count, count));
      return static_cast<double>(found.pairs.size());
    });
  if (work == "permutation")
    time([&] {
      PermutationOptions options;
      options.permutations = count;
      options.shuffle = false;
      const auto samples = static_cast<Eigen::Index>(b.size());
      const Eigen::Map<const Eigen::MatrixXd> x(
          a.data(), static_cast<Eigen::Index>(a.size()) / samples, samples);
      return permutationTest({samplesInColumns(x), b}, {"naive Bayes", gaussianNaiveBayes}, options)
          .score;
    });
}
