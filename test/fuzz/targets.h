// Each target gives bytes to one of our readers, and aborts if the reader breaks a promise.
#pragma once

#include <map>
#include <string>

namespace leakproof::fuzz {

/// Gives whether the reader accepted the bytes.
using Target = bool (*)(const std::string& bytes);

/// By the name of the folder in `fixtures` that holds its seeds.
const std::map<std::string, Target>& targets();

} // namespace leakproof::fuzz
