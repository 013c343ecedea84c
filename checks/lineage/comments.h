// The variables that comments such as `// leakproof: test` speak of.
#pragma once

#include "checks/facts/facts.h"
#include "checks/ir/program.h"

#include <optional>

namespace leakproof::lineage {

class Comments {
public:
  explicit Comments(const Units& units);

  /// A comment outside all functions holds for every variable and field of that name.
  std::optional<ir::Role> roleOf(const ir::Function& function, const std::string& variable) const;

  /// Comments for which no variable was found.
  std::vector<Gap> unplaced;

private:
  void add(const ir::Unit& unit, const ir::RoleComment& comment);

  /// By the function's key, or an empty one, and the variable's name.
  std::map<std::pair<std::string, std::string>, ir::Role> roles_;
};

} // namespace leakproof::lineage
