#pragma once

#include "tool/confirm/run/descriptor.h"
#include "tool/confirm/run/orders.h"

namespace leakproof::sandbox {

struct Started {
  pid_t process;
  /// Announces the calls that wait for the guard; closed without a fence.
  Descriptor listener;
};

/// Starts the program behind its fence. Throws if either cannot be had.
Started startProgram(const Orders& orders);

} // namespace leakproof::sandbox
