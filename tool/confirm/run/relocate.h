// Points the absolute paths in a command or a build file at a working copy.
#pragma once

#include <string>
#include <string_view>

namespace leakproof::sandbox {

/// Replaces `from` with `to` wherever it starts a path in `text`.
std::string replacePaths(std::string_view text, std::string_view from, std::string_view to);

/// Puts `root`, the top of a working copy, before the paths in `text` that lie in `folder`. Each
/// format escapes odd characters in its own way, so only the part before the first is matched;
/// other paths that start so still lead to the same files, through the copy's stand-ins.
std::string relocate(std::string_view text, std::string_view folder, const std::string& root);

} // namespace leakproof::sandbox
