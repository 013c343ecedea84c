// The model files of this folder, which the build copies into the program.
#pragma once

#include <string_view>
#include <vector>

namespace leakproof::models {

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

std::vector<BuiltIn> builtInModels();

} // namespace leakproof::models
