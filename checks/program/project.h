// The entrance for every command and for the plugin: files in, analysed programs out.
#pragma once

#include "checks/analysis.h"
#include "checks/program/source.h"

#include <llvm/Support/Error.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace leakproof::program {

struct Request {
  /// Files and folders. None means the working folder, or with `buildPath` the database's files.
  std::vector<std::string> paths;
  /// A compilation database or its folder. When empty, and without `flags`, one is looked for.
  std::string buildPath;
  /// Compiler flags for every file. Linker flags among them are ignored.
  std::optional<Flags> flags;
  /// Model files, besides those that `modelFilesFor` finds.
  std::vector<std::string> modelFiles;
  /// Also analyse programs that use a named file though their own `main` is not named.
  bool otherMains = true;
  bool useCache = true;
  /// Without Pipeline::facts, a program that has not changed is not analysed again.
  bool keepsFacts = true;
  /// Leave a process behind for some seconds, to precompile the headers of the files that were
  /// parsed. Only for a caller that has no other thread.
  bool preparesForEdits = false;
  /// Show on a terminal what a long run is doing.
  bool showsProgress = false;
  /// Zero means one thread for each core.
  unsigned jobs = 0;
  /// Whether to leave out a file that was named, or found in a named folder.
  std::function<bool(const std::string& file)> excludes;
  /// Changes a command before it is used.
  std::function<void(CompileCommand&)> adjust;

  /// For the plugin: the catalog and the unit that it already has, and the other files on its
  /// command line.
  std::shared_ptr<const models::Catalog> catalog;
  std::optional<Source> parsed;
  std::vector<std::string> alongside;
};

struct Program {
  /// The one that defines `main` comes first.
  std::vector<SourcePointer> sources;
  bool hasMain = false;
  /// A source that could not be parsed at all is one of its gaps.
  Analysis analysis;

  /// The source that `file` is, or else the first that includes it.
  const Source& sourceOf(const std::string& file) const;
};

struct Project {
  /// Declared first, since it must outlive the programs.
  std::shared_ptr<const models::Catalog> catalog;
  /// The top of the user's tree.
  std::string root;
  /// The compilation database that was used, or empty.
  std::string database;
  /// Programs can share files, and then findings.
  std::vector<Program> programs;
  /// Sources that were named beside one `main`, which calls nothing in them.
  std::vector<std::string> uncalled;
  /// Other code that was asked for and is not checked, in words.
  std::vector<std::string> omissions;
};

/// The model file that is found without being named.
inline constexpr const char* conventionalModelFile = ".leakproof-models.yaml";

/// The conventional model files in the folders of `files` and above them, nearest first.
std::vector<std::string> modelFilesFor(const std::vector<std::string>& files);

/// The built-in models, and before them those in these files.
llvm::Expected<std::shared_ptr<const models::Catalog>>
catalogOf(const std::vector<std::string>& modelFiles);

/// The check's name with its prefix, as both doors print it.
inline std::string fullName(const Finding& finding) { return "leakproof-" + finding.check; }

/// The notes that both doors print under a finding: the leak's path, then the repair.
std::vector<Note> notesOf(const Finding& finding);

/// What both doors say of libraries that have no model.
std::string unmodelledNote(const std::vector<std::string>& libraries);

/// An error says what is wrong with the input and what to do about it.
llvm::Expected<Project> analyseProject(const Request& request);

} // namespace leakproof::program
