// Units as bytes, for the cache. The format belongs to one build: it has no version of its own.
#pragma once

#include "checks/ir/ir.h"

#include <optional>
#include <string>
#include <string_view>

namespace leakproof::ir {

std::string toBytes(const Unit& unit);

/// Nothing when the bytes are cut short. Callers guard against other damage with a checksum.
std::optional<Unit> fromBytes(std::string_view bytes);

} // namespace leakproof::ir
