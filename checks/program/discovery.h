// Which programs a set of files belongs to.
#pragma once

#include "checks/program/linker.h"

#include <set>
#include <string>
#include <vector>

namespace leakproof::program {

struct Discovery {
  /// The units of each program, the one with `main` first.
  std::vector<std::vector<SourcePointer>> programs;
  /// Sources that were named beside one `main`, which calls nothing in them.
  std::vector<std::string> uncalled;
  /// Sources that were named, and whose `main` an #if leaves out.
  std::vector<std::string> switchedOff;
};

struct Wanted {
  std::set<std::string> files;
  /// Other files that the user named in the same command, and that are not to be reported on.
  std::set<std::string> alongside;
  /// Look for programs that use the files, beyond those whose `main` is among them.
  bool otherMains = true;
};

Discovery discover(const Wanted& wanted, Tree& tree, Reader& reader,
                   const CommandsFor& commandsFor);

} // namespace leakproof::program
