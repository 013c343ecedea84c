#pragma once

#include "tool/confirm/run/working_copy.h"

#include <string_view>

namespace leakproof::sandbox {

/// The user's project, copied so that its own build system can run in it and has to compile
/// everything again.
class ProjectCopy {
public:
  /// Copies `folders`, spelt as the build's files may spell them, into `buildFolder`.
  ProjectCopy(const std::string& buildFolder, const std::vector<std::string>& folders,
              bool isWhole);

  const std::string& root() const { return copy_.root(); }
  /// With links resolved.
  const std::vector<std::string>& folders() const { return copy_.contents().copied; }

  /// `text` with its absolute paths into the project pointed at the copy.
  std::string relocated(std::string text) const;

  /// Lets Ninja go on after a failed POST_BUILD step, as `make -i` does.
  void ignorePostBuildErrors();

  /// Moves what the build made to `layer`, and replaces the copy with links to the project, for
  /// the paths that the build has compiled into the program. Returns the paths that were moved.
  std::vector<std::string> harvest(const std::string& layer, bool keepObjects);

private:
  void prepare(const std::string& file);

  std::vector<std::string> spellings_;
  WorkingCopy copy_;
  std::vector<std::string> ninjaFiles_;
};

} // namespace leakproof::sandbox
