// The one fingerprint by which GitHub's code scanning follows an alert from run to run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace leakproof::tool::output {

/// `primaryLocationLineHash` for each line. GitHub's upload action works it out again, and warns of
/// any other value than its own.
std::vector<std::string> lineHashesOf(std::string_view text);

} // namespace leakproof::tool::output
