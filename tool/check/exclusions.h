// `--exclude`.
#pragma once

#include <string>

namespace leakproof::tool {

/// Whether a pattern names a canonical path or a folder above it. It is a path or a shell pattern,
/// read from the working folder; without a slash inside it, or after `**/`, it matches at any
/// depth.
bool matchesExclusion(const std::string& pattern, const std::string& file);

} // namespace leakproof::tool
