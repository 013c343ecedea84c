// How `check` applies a baseline to its results, and records one.
#pragma once

#include "checks/program/baseline.h"
#include "tool/check/results.h"
#include "tool/output/identity.h"

#include <llvm/Support/Error.h>

#include <functional>

namespace leakproof::tool {

using program::Baseline;
using program::loadBaseline;

/// What a run was asked to look at. It says nothing about a baseline's other entries, so that one
/// baseline serves both a whole tree and the few files of a commit.
struct Scope {
  std::string root;
  /// Takes an absolute path, which need not exist.
  std::function<bool(const std::string& file)> covers;
};

/// Takes the accepted findings and errors out of `results`. Adds a remark for each stale entry, and
/// an error for each pipeline that is no longer seen.
void applyBaseline(const Baseline& baseline, const Scope& scope, Results& results);

/// A baseline that accepts `results`, and keeps what `old` says of files outside the scope.
Baseline recordBaseline(const Baseline& old, const Scope& scope, const Results& results);

llvm::Error saveBaseline(const Baseline& baseline, const std::string& path);

} // namespace leakproof::tool
