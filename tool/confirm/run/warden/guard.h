#pragma once

#include "tool/confirm/run/orders.h"
#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/warden/calls.h"

#include <functional>
#include <set>

namespace leakproof::sandbox {

/// Rules on the calls that the filter holds back. The fence alone would refuse a write in silence,
/// and the program might go on to score a stale file: the guard makes it known.
class Guard {
public:
  /// `beforeWrite` is called ahead of each change to the job's private folders.
  Guard(const Orders& orders, Report& report, std::function<void()> beforeWrite)
      : orders_(orders), report_(report), beforeWrite_(std::move(beforeWrite)) {}
  /// Removes what the job left in the machine's /dev/shm.
  ~Guard();

  /// Answers the next call that waits on `listener`.
  void answer(int listener);

  /// The bytes that the job keeps in the machine's /dev/shm.
  std::uint64_t sharedMemorySize() const;

private:
  /// What the call returns, with an error number negated; or nothing, to let it go ahead.
  using Ruling = std::optional<int>;

  Ruling ruleOnSocket(int family);
  Ruling ruleOnWrite(const seccomp_notif& call);
  Ruling lendNamelessFile(const seccomp_notif& call, const std::string& folder);
  Ruling deny(const std::string& path);
  std::optional<fs::path> resolve(const Target& target, unsigned process);
  void replaceStandIn(const std::string& path);
  bool isPrivate(const fs::path& path, bool exists) const;
  bool claimSharedMemory(const fs::path& path, bool exists);

  const Orders& orders_;
  Report& report_;
  std::function<void()> beforeWrite_;
  std::set<std::string> sharedMemory_;
  int listener_ = -1;
};

} // namespace leakproof::sandbox
