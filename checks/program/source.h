// One translation unit, as it was read.
#pragma once

#include "checks/program/command.h"
#include "checks/program/packed_unit.h"

#include <memory>
#include <string>
#include <vector>

namespace leakproof::program {

struct Source {
  CompileCommand command;
  /// What the command lacked: include folders, forced includes, a language standard.
  Flags addedFlags;
  /// Null when the file could not be parsed at all.
  std::shared_ptr<const PackedUnit> unit;
  /// Why there is no unit, or why its `main` is lost.
  std::string failure;
  /// Sorted: the canonical paths of the user's files that it includes.
  std::vector<std::string> headers;
  /// Guesses that were needed to read it, in words.
  std::vector<std::string> assumptions;
  bool fromCache = false;
};

using SourcePointer = std::shared_ptr<const Source>;

inline bool definesMain(const Source& source) {
  return source.unit && source.unit->defines(ir::mainKey);
}

} // namespace leakproof::program
