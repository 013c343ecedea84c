// Replaces the text of a user's file, unless someone else has changed it.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace leakproof::tool {

/// False, and nothing is written, if the file no longer holds `expected`. Writers take turns by a
/// lock on the file. An error gives only its cause.
llvm::Expected<bool> replaceText(const std::string& path, const std::string& expected,
                                 const std::string& text);

} // namespace leakproof::tool
