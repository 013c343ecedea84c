// The inputs of every subcommand that reads source code.
#pragma once

#include "checks/program/project.h"
#include "tool/command_line.h"

#include <llvm/Support/CommandLine.h>

namespace leakproof::tool {

/// Declare one before calling parseOptions.
struct InputOptions {
  llvm::cl::list<std::string> paths{llvm::cl::Positional, llvm::cl::desc("[FILE|FOLDER ...]")};
  llvm::cl::opt<std::string> buildPath{"p", llvm::cl::value_desc("build"),
                                       llvm::cl::desc("The folder with compile_commands.json")};
  llvm::cl::list<std::string> models{"models", llvm::cl::value_desc("file"),
                                     llvm::cl::desc("A YAML file that describes your own library")};
  llvm::cl::list<std::string> excludes{"exclude", llvm::cl::value_desc("pattern"),
                                       llvm::cl::desc("Leave out these files or folders")};
  llvm::cl::opt<bool> noCache{"no-cache", llvm::cl::desc("Neither read nor write the cache")};
  llvm::cl::opt<unsigned> jobs{"jobs", llvm::cl::value_desc("n"),
                               llvm::cl::desc("How much to do at once (default: one per core)")};
  llvm::cl::alias shortJobs{"j", llvm::cl::Prefix, llvm::cl::desc("The same as --jobs"),
                            llvm::cl::aliasopt(jobs)};

  program::Request request(const Arguments& arguments) const;
};

/// program::analyseProject, under the user's .clang-tidy files: with their extra arguments, and
/// without the findings that they, a NOLINT comment or --exclude switch off.
llvm::Expected<program::Project> analyseInputs(program::Request request);

} // namespace leakproof::tool
