// A unit as bytes, beside the little that linking asks of it. A project's units are many times
// larger when unpacked, so only those of the programs being analysed are.
#pragma once

#include "checks/ir/ir.h"

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace leakproof::program {

/// The `wordId` of a function's or global's key.
using Symbol = std::uint64_t;

/// Safe to use from several threads.
class PackedUnit {
public:
  struct Contents {
    std::string bytes;
    /// Sorted.
    std::vector<Symbol> defined;
    /// What no other unit of the same program may define.
    std::vector<Symbol> exclusive;
    /// As ir::Unit::needs.
    std::vector<std::string> needs;
  };

  explicit PackedUnit(const ir::Unit& unit);
  explicit PackedUnit(Contents contents) : contents_(std::move(contents)) {}

  const Contents& contents() const { return contents_; }
  bool defines(std::string_view key) const;
  /// Callers share one copy for as long as any holds it.
  std::shared_ptr<const ir::Unit> unpack() const;

private:
  Contents contents_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const ir::Unit> unpacked_;
};

} // namespace leakproof::program
