// Finds the units that define what a unit uses, parsing as few others as it can.
#pragma once

#include "checks/program/reader.h"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace leakproof::program {

using CommandsFor = std::function<std::vector<CompileCommand>(const std::string& file)>;

/// Whether it defines `main`, and everything of the user's that it uses.
bool isWholeProgram(const Source& source);

/// The keys that no other unit of the same program may define.
std::vector<std::string_view> exclusiveKeys(const Source& source);

/// The name in the source of the function or global with this key.
std::string nameInKey(std::string_view key);

class Linker {
public:
  /// Among files that define the same thing, those in `named` come first.
  Linker(Tree& tree, Reader& reader, CommandsFor commandsFor, const std::set<std::string>& named)
      : tree_(tree), reader_(reader), commandsFor_(std::move(commandsFor)), named_(named) {}

  /// `root`, then what it needs, and what that needs. A file that might have defined something and
  /// could not be parsed is among them.
  std::vector<SourcePointer> link(const SourcePointer& root);

private:
  std::vector<CompileCommand> candidates(const std::string& key, const Source& user,
                                         const Source& root);
  bool belongsToAnotherMain(const std::string& file, const Source& root);

  Tree& tree_;
  Reader& reader_;
  CommandsFor commandsFor_;
  const std::set<std::string>& named_;
  Memo<std::string, std::set<std::string>> likelyHeaders_;
};

} // namespace leakproof::program
