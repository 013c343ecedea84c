// The compile command of each file: from the user's flags, a compilation database, or nothing.
#pragma once

#include "checks/program/command.h"

#include <llvm/Support/Error.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clang::tooling {
class CompilationDatabase;
}

namespace leakproof::program {

/// The sources that a build's generated unity file includes. Empty for any other file.
std::vector<std::string> unityMembers(const std::string& file);

class Database {
public:
  /// Gives every file the same flags, relative to the working folder.
  explicit Database(std::optional<Flags> flags = std::nullopt);

  /// Reads compile_commands.json or compile_flags.txt, given the file or its folder. `extra` is
  /// added to every command.
  static llvm::Expected<Database> load(const std::string& path, Flags extra);

  /// The database nearest to `folder`: in it, above it, or in a usual build folder inside `root`.
  static std::optional<std::string> find(const std::string& folder, const std::string& root);

  /// The database in `folder`, or in a usual build folder there.
  static std::optional<std::string> findIn(const std::string& folder);

  /// One command for each way in which the file is compiled, and at least one.
  std::vector<CompileCommand> commandsFor(const std::string& file) const;

  /// The canonical paths of the files that the build compiles.
  std::vector<std::string> files() const;

private:
  struct Loaded;
  std::optional<Flags> flags_;
  std::shared_ptr<const Loaded> loaded_;
};

} // namespace leakproof::program
