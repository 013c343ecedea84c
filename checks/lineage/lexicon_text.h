// lexicon.txt, which the build copies into the program.
#pragma once

#include "checks/models/built_in.h"

namespace leakproof::lineage {

std::vector<models::BuiltIn> lexiconText();

} // namespace leakproof::lineage
