#pragma once

#include "leakproof/views.h"

#include <algorithm>
#include <map>

namespace leakproof {

/// One `Entry` per class, made on first use. Small labels, the usual ones, cost an array index.
template <class Entry>
class ClassTable {
public:
  Entry& operator[](Label label) {
    const auto slot = static_cast<std::size_t>(label);
    if (slot < direct_.size() && direct_[slot]) [[likely]]
      return *direct_[slot];
    Entry& entry = entries_[label];
    if (slot < directLimit) {
      direct_.resize(std::max(direct_.size(), slot + 1));
      direct_[slot] = &entry;
    }
    return entry;
  }

  /// In ascending order of label.
  const std::map<Label, Entry>& entries() const { return entries_; }

  ClassTable() = default;
  // A copy would point into the original's entries.
  ClassTable(const ClassTable&) = delete;
  ClassTable& operator=(const ClassTable&) = delete;

private:
  static constexpr std::size_t directLimit = 1 << 16;
  std::map<Label, Entry> entries_;
  std::vector<Entry*> direct_;
};

} // namespace leakproof
