// Times one piece of work on the arrays that compare.py saved, and prints the seconds, the growth
// of peak memory in MB, and an answer to check against the other side's.
// Usage: runtime_bench WORK FOLDER COUNT
#include "leakproof/leakproof.h"

#include "docs/examples/library/learners.h"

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
  double best = INFINITY, answer = 0;
  for (int run = 0; run < 3; ++run) {
    const auto start = Clock::now();
    answer = work();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::cout << best << ' ' << peakMegabytes() - memoryBefore << ' ' << answer << '\n';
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
      const Dataset data(Samples::of(a.data(), b.size(), a.size() / b.size()), b);
      return permutationTest(data, examples::naiveBayes(), options).score;
    });
}
