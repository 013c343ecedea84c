/// Seeds, threads and progress: what every long computation of the library shares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace leakproof {

struct RunOptions {
  /// The same seed gives the same result on any number of threads.
  std::uint64_t seed = 0;
  /// 0 uses every core. Use 1 for a model that cannot be fitted on two threads at once.
  unsigned threads = 0;
  /// Called after each piece of work, one call at a time. Throw from it to cancel.
  std::function<void(std::size_t done, std::size_t total)> progress;
};

/// SplitMix64. Unlike std::shuffle and the standard distributions, it draws the same numbers with
/// every standard library.
class Random {
public:
  /// Each `stream` of a seed is a sequence of its own, so parallel work need share no generator.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + gamma) + stream)) {}

  std::uint64_t next() { return mix(state_ += gamma); }
  /// Uniform on 0 to `bound` - 1.
  std::size_t below(std::size_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::size_t>(static_cast<Wide>(next()) * bound >> 64);
  }
  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  /// Standard normal.
  double normal();

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

private:
  static constexpr std::uint64_t gamma = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  std::uint64_t state_;
};

} // namespace leakproof
