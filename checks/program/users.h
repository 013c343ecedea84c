// Which sources use a file, as far as that shows without parsing them.
#pragma once

#include "checks/program/linker.h"

namespace leakproof::program {

/// Those of `candidates` that include one of `files`, share a header with it, or declare a function
/// that no nearer file defines; and in the same way, the users of those.
std::set<std::string> likelyUsers(const std::vector<std::string>& files,
                                  const std::vector<std::string>& candidates, Tree& tree,
                                  Linker& linker);

} // namespace leakproof::program
