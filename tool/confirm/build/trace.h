// What the shim saw of a build.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace leakproof::sandbox {

/// Whether a file's content went into a build, or only its existence and age.
enum class Use : char { Content = 'c', Status = 's' };

/// Paths and commands are those of the user's tree, not of a working copy.
struct Trace {
  struct CompilerRun {
    std::string directory;
    std::vector<std::string> arguments;
  };

  /// With the files that were looked for and not found.
  std::map<std::string, Use> inputs;
  std::set<std::string> substituted;
  std::vector<CompilerRun> compilerRuns;
  unsigned compilerFailures = 0;
};

/// Reads the trace of the build whose own files, which are no inputs, are in `buildFolder`.
Trace readTrace(const std::string& file, const std::string& buildFolder);

/// `text` with the paths of the working copy in `buildFolder` turned back into the user's.
std::string withOriginalPaths(std::string text, const std::string& buildFolder);

} // namespace leakproof::sandbox
