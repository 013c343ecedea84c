// Units linked by key.
#pragma once

#include "checks/ir/ir.h"

#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>

namespace leakproof::ir {

struct Definition {
  const Unit* unit = nullptr;
  const Function* function = nullptr;

  explicit operator bool() const { return function != nullptr; }
  bool operator==(const Definition&) const = default;
};

class Program {
public:
  explicit Program(const std::vector<std::shared_ptr<const Unit>>& units);

  Definition function(std::string_view key) const;
  Definition global(std::string_view key) const;
  /// What a virtual call of `method` runs in an object of class `record`.
  Definition overrider(std::string_view record, std::string_view method) const;
  /// Everything that a virtual call of `method` may run.
  std::vector<Definition> overriders(std::string_view method) const;
  /// The globals that the function can reach, each after those that its first value names.
  std::vector<std::string_view> globalsOf(Definition entry) const;
  /// `main`, or without one the public functions that nothing calls.
  std::vector<Definition> entries() const;

private:
  std::vector<Definition> inOrder_;
  std::unordered_map<std::string_view, Definition> functions_;
  std::unordered_map<std::string_view, Definition> globals_;
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> overrides_;
};

} // namespace leakproof::ir
