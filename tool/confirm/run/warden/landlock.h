#pragma once

#include "tool/confirm/run/orders.h"

namespace leakproof::sandbox {

/// Forbids this process and its children to write outside the folders that `orders` allow.
void restrictWithLandlock(const Orders& orders);

} // namespace leakproof::sandbox
