#include "runtime/core/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace leakproof {

void parallelFor(std::size_t count, const RunOptions& options,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  std::size_t firstFailed = count;
  std::exception_ptr failure;

  // Work that is itself parallel, such as a pipeline that cross-validates, stays on its thread.
  thread_local bool sharingCores = false;
  static const unsigned cores = std::thread::hardware_concurrency();
  const std::size_t threads =
      sharingCores ? 1 : std::min<std::size_t>(options.threads ? options.threads : cores, count);

  const auto drain = [&] {
    const bool wasSharing = std::exchange(sharingCores, sharingCores || threads > 1);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index);
        if (!options.progress) continue;
        const std::lock_guard lock(mutex);
        if (!failure) options.progress(++done, count);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < firstFailed) {
          firstFailed = index;
          failure = std::current_exception();
        }
      }
    }
    sharingCores = wasSharing;
  };

  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(drain);
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

} // namespace leakproof
