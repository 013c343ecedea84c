// The built-in models as the build has read them: parsing their YAML takes as long as the rest of
// a run in which nothing has changed.
#pragma once

#include "checks/models/catalog.h"

namespace leakproof::models {

std::string toBytes(const Catalog& catalog);
Catalog fromBytes(std::string_view bytes);

/// The bytes of `loadCatalog({})`. The build writes this function with pack_models.cpp.
std::string_view packedBuiltIns();

} // namespace leakproof::models
