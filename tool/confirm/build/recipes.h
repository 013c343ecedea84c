// One way to build for each kind of recipe. They throw.
#pragma once

#include "tool/confirm/build/workshop.h"

namespace leakproof::sandbox {

Built follow(const FilesRecipe& recipe, Workshop& workshop);
Built follow(const CMakeRecipe& recipe, Workshop& workshop);
Built follow(const ShellRecipe& recipe, Workshop& workshop);

} // namespace leakproof::sandbox
