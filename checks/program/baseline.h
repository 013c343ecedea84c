// What a project has accepted, and which pipelines it expects to be seen. Both doors read it.
#pragma once

#include "checks/program/identity.h"

#include <llvm/Support/Error.h>

#include <map>

namespace leakproof::program {

struct Baseline {
  using Counts = std::map<Identity, std::uint64_t>;

  Counts findings;
  Counts pipelines;
  /// Files whose errors may hide a leak, each counted once.
  Counts unreadable;
};

/// Uses up one of the entries that are `left`: the same one, or its twin in a file under `root`
/// that is gone, since that file was renamed.
bool takeEntry(Baseline::Counts& left, const Identity& identity, const std::string& root);

llvm::Expected<Baseline> loadBaseline(const std::string& path);

/// Sorted JSON, so that it changes only where the code's findings do.
std::string textOf(const Baseline& baseline);

} // namespace leakproof::program
