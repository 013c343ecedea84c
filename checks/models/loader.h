// Reads model files into a catalog.
#pragma once

#include "checks/models/catalog.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <string>
#include <vector>

namespace leakproof::models {

/// The built-in models, and before them those in the user's files. A mistake in a file is an error
/// of the form `FILE:LINE:COLUMN: message`.
llvm::Expected<Catalog> loadCatalog(const std::vector<std::string>& userFiles);

/// Adds the models of one file, whose text ends in a zero byte.
llvm::Error addModels(llvm::MemoryBufferRef file, Catalog& catalog);

} // namespace leakproof::models
