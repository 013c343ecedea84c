// Built programs, one folder each. A folder counts once it has a manifest, and is locked while it
// is in use, so several leakproofs can share the cache.
#pragma once

#include "tool/confirm/build/build.h"
#include "tool/confirm/build/trace.h"
#include "tool/confirm/run/scratch.h"

#include <sys/stat.h>

namespace leakproof::sandbox {

/// The folder of a new build. It goes with the last reference, unless it is stored.
struct BuildFolder {
  std::unique_ptr<ScratchFolder> scratch;
  Descriptor lock;
  /// By the file system's clock.
  timespec started{};
  bool inCache = false;
};

class ProgramCache {
public:
  /// With an empty `folder`, nothing is cached.
  ProgramCache(std::string folder, std::uint64_t size) : folder_(std::move(folder)), size_(size) {}

  /// A program for `key` whose inputs are all as they were.
  std::optional<Built> find(const std::string& key) const;

  /// In the cache if that can be written, else among the temporary files.
  std::shared_ptr<BuildFolder> newFolder(const std::string& key) const;

  /// Keeps the build, and makes room by dropping others.
  void store(BuildFolder& folder, const Built& built,
             const std::map<std::string, Use>& inputs) const;

private:
  void shrink() const;

  std::string folder_;
  std::uint64_t size_;
};

} // namespace leakproof::sandbox
