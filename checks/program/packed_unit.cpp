#include "checks/program/packed_unit.h"

#include "checks/ir/archive.h"
#include "checks/program/outline.h"

#include <algorithm>

namespace leakproof::program {

PackedUnit::PackedUnit(const ir::Unit& unit) : contents_{ir::toBytes(unit), {}, {}, unit.needs} {
  for (const ir::Function& function : unit.functions) {
    contents_.defined.push_back(wordId(function.key));
    if (function.isPublic && !function.isInline)
      contents_.exclusive.push_back(contents_.defined.back());
  }
  for (const ir::Global& global : unit.globals) contents_.defined.push_back(wordId(global.key));
  std::ranges::sort(contents_.defined);
}

bool PackedUnit::defines(std::string_view key) const {
  return std::ranges::binary_search(contents_.defined, wordId(key));
}

std::shared_ptr<const ir::Unit> PackedUnit::unpack() const {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const ir::Unit> unit = unpacked_.lock();
  if (!unit) unpacked_ = unit = std::make_shared<const ir::Unit>(ir::fromBytes(contents_.bytes));
  return unit;
}

} // namespace leakproof::program
