// A job's private view of the user's files, made with mounts or with a working copy.
#pragma once

#include "tool/confirm/run/orders.h"

#include <functional>
#include <memory>

namespace leakproof::sandbox {

/// One job on its way to the warden.
struct Launch {
  /// What goes before the warden on the command line.
  std::vector<std::string> wrapper;
  Orders orders;
  Environment environment;
  /// If set, to be called once the job has ended, with `Report::wrote`.
  std::function<void(bool)> release;
};

class Views {
public:
  virtual ~Views() = default;
  /// Changes `launch`, which names the user's own paths, to run in a view. Thread-safe.
  virtual void enter(const Program& program, const Job& job, Launch& launch) = 0;
};

/// Overlays, by bubblewrap. Throws if that is not installed.
std::unique_ptr<Views> mountedViews(const std::string& workingFolder);

/// Whether an overlay makes every file in `folder` writable. It does not if a volume is mounted
/// below it, or if it belongs to another user or group.
bool suitsOverlay(const std::string& folder);

/// Working copies in `scratch`, which are reused from job to job. See `WorkingCopy::Contents` for
/// `areWhole`.
std::unique_ptr<Views> copiedViews(const std::string& workingFolder, const std::string& scratch,
                                   bool areWhole);

/// The folder that a variable names, with links resolved; empty if there is none.
std::string folderNamedBy(const char* name);

} // namespace leakproof::sandbox
