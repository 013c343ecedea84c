// What code that is written into a seam can name.
#pragma once

#include "checks/probes/timeline.h"

namespace leakproof::probes {

bool isIdentifier(const std::string& name);

/// The expression for a field. Empty if it has none.
std::string memberOf(const std::string& object, const ir::Type& type, const std::string& field);

/// The declarations that are in scope, outermost first.
std::vector<const ir::Node*> declarationsAt(const Seam& seam);

/// Whether the global, which `definition` gives its first value, has been declared there.
bool isInScope(std::string_view key, ir::Definition definition, const Seam& seam);
std::string nameOfGlobal(ir::Definition definition);

} // namespace leakproof::probes
