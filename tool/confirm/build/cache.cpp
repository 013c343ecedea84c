#include "tool/confirm/build/cache.h"

#include "tool/confirm/build/manifest.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

namespace leakproof::sandbox {
namespace {

/// A folder without a manifest or a lock is a new build for a moment, and after that a relic.
constexpr std::chrono::hours relicAge{1};

std::string manifestOf(const std::string& folder) { return folder + "/manifest"; }

/// Closed if the lock is not to be had at once.
Descriptor lock(const std::string& folder, int kind) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return flock(opened.get(), kind | LOCK_NB) == 0 ? std::move(opened) : Descriptor();
}

} // namespace

std::optional<Built> ProgramCache::find(const std::string& key) const {
  Fingerprints fingerprints;
  for (const std::string& entry : childrenOf(folder_)) {
    if (!entry.starts_with(folder_ + "/" + key)) continue;
    const auto lease = std::make_shared<Descriptor>(lock(entry, LOCK_SH));
    if (!*lease) continue;
    try {
      std::optional<Built> built = decodeManifest(readFile(manifestOf(entry)), fingerprints);
      if (!built) continue;
      utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
      built->program.lease = lease;
      return built;
    } catch (const std::runtime_error&) {
      // Unfinished or damaged: the program is built again.
    }
  }
  return std::nullopt;
}

std::shared_ptr<BuildFolder> ProgramCache::newFolder(const std::string& key) const {
  auto folder = std::make_shared<BuildFolder>();
  std::error_code unwritable;
  fs::create_directories(folder_, unwritable);
  folder->inCache = !unwritable && access(folder_.c_str(), W_OK) == 0;
  folder->scratch = folder->inCache ? std::make_unique<ScratchFolder>(folder_ + "/" + key + "-")
                                    : std::make_unique<ScratchFolder>();
  folder->lock = lock(folder->scratch->path(), LOCK_SH);
  struct stat status{};
  checked(stat(folder->scratch->path().c_str(), &status), "cannot read the build's folder");
  folder->started = status.st_ctim;
  return folder;
}

void ProgramCache::store(BuildFolder& folder, const Built& built,
                         const std::map<std::string, Use>& inputs) const {
  if (!folder.inCache) return;
  const std::string& path = folder.scratch->path();
  const auto manifest = encodeManifest(built, inputs, path, folder.started);
  if (!manifest) return;
  writeFile(manifestOf(path), *manifest);
  folder.scratch->keep();
  shrink();
}

void ProgramCache::shrink() const {
  std::multimap<fs::file_time_type, std::string, std::greater<>> byLastUse;
  std::error_code gone;
  for (const std::string& entry : childrenOf(folder_))
    byLastUse.emplace(fs::last_write_time(entry, gone), entry);
  const auto longAgo = fs::file_time_type::clock::now() - relicAge;
  std::uint64_t total = 0;
  for (const auto& [lastUse, entry] : byLastUse) {
    const bool isFinished = fs::exists(manifestOf(entry), gone);
    if (isFinished) total += sizeOfTree(entry);
    if (isFinished ? total <= size_ : lastUse > longAgo) continue;
    if (const Descriptor unused = lock(entry, LOCK_EX)) removeTree(entry);
  }
}

} // namespace leakproof::sandbox
