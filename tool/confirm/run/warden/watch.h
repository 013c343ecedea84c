#pragma once

#include "tool/confirm/run/orders.h"

namespace leakproof::sandbox {

/// Runs the job until it ends, passes a limit or loses leakproof. No process is left afterwards.
Report watchJob(const Orders& orders);

} // namespace leakproof::sandbox
