// Units as bytes, for the cache. The format belongs to one build: it has no version of its own.
#pragma once

#include "checks/ir/ir.h"

#include <string>
#include <string_view>

namespace leakproof::ir {

std::string toBytes(const Unit& unit);

/// Throws when the bytes are cut short. Callers guard against damage with a checksum.
Unit fromBytes(std::string_view bytes);

} // namespace leakproof::ir
