#include "checks/ir/archive.h"

#include "checks/ir/members.h"

namespace leakproof::ir {

std::string toBytes(const Unit& unit) { return pack(unit); }

Unit fromBytes(std::string_view bytes) {
  Unit unit;
  unpack(bytes, unit);
  return unit;
}

} // namespace leakproof::ir
