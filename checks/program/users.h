// Which sources use a file, as far as that shows without parsing them.
#pragma once

#include "checks/program/linker.h"

namespace leakproof::program {

/// The sources that include one of `files`, or see a declaration of something that it defines: in a
/// header that it includes too, or else with no definition nearer. And in the same way, the users
/// of those.
std::set<std::string> likelyUsers(const std::vector<std::string>& files, Tree& tree,
                                  Linker& linker);

} // namespace leakproof::program
