// Work on several threads, with stacks deep enough for Clang and the interpreter.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace leakproof::program {

/// The threads to use when the user asked for `jobs`. Zero means one for each core.
unsigned workerCount(unsigned jobs);

/// Calls `work` with each of 0 .. count - 1, starting them in that order.
void forEachIndex(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

enum class Stage { Parsing, Precompiling, Analysing };

/// Why `work` did not finish and what to do about it, or empty. Only a program that has enabled
/// llvm::CrashRecoveryContext survives a crash. A Watchdog limits its time and memory.
std::string runGuarded(Stage stage, const std::string& file, const std::function<void()>& work);

/// Computes the value of each key once, whichever threads ask.
template <class Key, class Value>
class Memo {
public:
  template <class Compute>
  const Value& get(const Key& key, const Compute& compute) {
    Slot& slot = [&]() -> Slot& {
      const std::lock_guard lock(mutex_);
      return slots_[key];
    }();
    const std::lock_guard lock(slot.mutex);
    if (!slot.value) slot.value.emplace(compute());
    return *slot.value;
  }

private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };
  std::mutex mutex_;
  std::map<Key, Slot> slots_;
};

} // namespace leakproof::program
