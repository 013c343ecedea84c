#include "checks/program/workers.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace leakproof::program {

unsigned workerCount(unsigned jobs) {
  return llvm::hardware_concurrency(jobs).compute_thread_count();
}

void forEachIndex(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  // Address space only: a stack takes memory as it grows.
  constexpr unsigned stackBytes = 256U << 20U;
  const decltype(llvm::thread::DefaultStackSize) stack = stackBytes;
  std::atomic<std::size_t> next = 0;
  std::vector<llvm::thread> threads;
  while (threads.size() < std::min<std::size_t>(count, workerCount(jobs)))
    threads.emplace_back(std::remove_const_t<decltype(stack)>(stack), [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  for (llvm::thread& thread : threads) thread.join();
}

bool runGuarded(const std::function<void()>& work) {
  return llvm::CrashRecoveryContext().RunSafely(work);
}

} // namespace leakproof::program
