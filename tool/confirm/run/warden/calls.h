// The system calls that the warden watches, and what each call would change.
#pragma once

#include "tool/confirm/run/orders.h"

#include <linux/seccomp.h>

#include <optional>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// A path that a call would change.
struct Target {
  /// Absolute, but with links and dots as the program gave them.
  std::string path;
  bool followsLink = false;
  /// What the call does if nothing is at the path, and if something is.
  bool creates = false;
  bool changesExisting = true;
  /// The call opens a file without a name in this folder, as `tmpfile` does.
  bool isNameless = false;
};

/// Makes this process and its children wait for the warden at each call that could change a file
/// or reach the network. Returns the descriptor on which those calls are announced.
int installFilter(const Orders::Settings& settings);

/// Nothing if the caller's memory could not be read.
std::optional<std::vector<Target>> targetsOf(const seccomp_notif& call);

bool isSocketCall(const seccomp_notif& call);

} // namespace leakproof::sandbox
