#include "tool/confirm/run/warden/guard.h"

#include "tool/confirm/run/descriptor.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cstdio>
#include <deque>

namespace leakproof::sandbox {
namespace {

constexpr int linkLimit = 40;
/// What a user namespace shows for an owner that it does not map.
constexpr unsigned unmappedId = 65534;

/// An overlay cannot copy up what belongs to another user or group, nor anything below it.
bool canCopyUp(const fs::path& path, bool exists) {
  if (geteuid() == 0) return true;
  if (chown(path.parent_path().c_str(), -1, -1) != 0 && errno == EOVERFLOW) return false;
  struct stat status{};
  if (!exists || lstat(path.c_str(), &status) != 0) return true;
  return (status.st_uid != unmappedId || status.st_uid == geteuid()) &&
         (status.st_gid != unmappedId || status.st_gid == getegid());
}

/// Each private folder is a mount of its own, so a rename from TMPDIR into the working folder
/// would fail where it works outside the sandbox. Returns whether the file was moved.
bool moveBetweenMounts(const fs::path& from, const fs::path& to) {
  struct stat source{};
  struct stat destination{};
  if (!fs::is_regular_file(fs::symlink_status(from)) ||
      stat(from.parent_path().c_str(), &source) != 0 ||
      stat(to.parent_path().c_str(), &destination) != 0 || source.st_dev == destination.st_dev)
    return false;
  if (unlink(to.c_str()) != 0 && errno != ENOENT) return false;
  copyFile(from, to);
  return fs::remove(from);
}

} // namespace

Guard::~Guard() {
  for (const std::string& path : sharedMemory_) removeTree(path);
}

std::uint64_t Guard::sharedMemorySize() const {
  std::uint64_t bytes = 0;
  for (const std::string& path : sharedMemory_)
    if (struct stat status{}; lstat(path.c_str(), &status) == 0) bytes += sizeOnDisk(status);
  return bytes;
}

void Guard::answer(int listener) {
  listener_ = listener;
  seccomp_notif call{};
  // This fails if the caller has died in the meantime.
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
  Ruling ruling;
  try {
    ruling =
        isSocketCall(call) ? ruleOnSocket(static_cast<int>(call.data.args[0])) : ruleOnWrite(call);
  } catch (const fs::filesystem_error& error) {
    ruling = deny(error.path1());
  }
  seccomp_notif_resp response{.id = call.id};
  if (!ruling)
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else if (*ruling < 0)
    response.error = *ruling;
  else
    response.val = *ruling;
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

Guard::Ruling Guard::ruleOnSocket(int family) {
  const bool internet = family == AF_INET || family == AF_INET6;
  report_.deniedNetwork |= internet;
  // Bubblewrap gives the job a network of its own, which does not confine Unix sockets.
  if (orders_.settings.fence == Fence::Mounts && (internet || family == AF_NETLINK))
    return std::nullopt;
  return -EACCES;
}

Guard::Ruling Guard::ruleOnWrite(const seccomp_notif& call) {
  const auto targets = targetsOf(call);
  if (orders_.settings.fence == Fence::CopyOnWrite) {
    for (const Target& target : targets.value_or(std::vector<Target>())) resolve(target, call.pid);
    return std::nullopt;
  }
  if (!targets) return deny("a path that could not be read");
  std::vector<fs::path> changed;
  for (const Target& target : *targets) {
    // The kernel refuses a call that cannot succeed anywhere, with the error that is due.
    const auto path = resolve(target, call.pid);
    if (!path) return std::nullopt;
    std::error_code unreachable;
    const fs::file_status status = fs::symlink_status(*path, unreachable);
    const bool exists = fs::exists(status);
    if (exists ? !target.changesExisting : !target.creates) return std::nullopt;

    if (fs::is_character_file(status) && target.followsLink) return std::nullopt;
    if (isWithin(path->native(), "/proc") || isWithin(path->native(), orders_.channel)) continue;
    if (!claimSharedMemory(*path, exists) && !isPrivate(*path, exists))
      return target.isNameless ? lendNamelessFile(call, *path) : deny(*path);
    beforeWrite_();
    changed.push_back(*path);
  }
  if (changed.size() == 2 && moveBetweenMounts(changed[0], changed[1])) return 0;
  return std::nullopt;
}

/// `tmpfile` ignores TMPDIR. A file without a name serves as well in a folder of the job's.
Guard::Ruling Guard::lendNamelessFile(const seccomp_notif& call, const std::string& folder) {
  const Descriptor file(
      open(orders_.channel.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
  seccomp_notif_addfd loan{.id = call.id, .srcfd = static_cast<unsigned>(file.get())};
  const int number = ioctl(listener_, SECCOMP_IOCTL_NOTIF_ADDFD, &loan);
  return number >= 0 ? number : deny(folder);
}

Guard::Ruling Guard::deny(const std::string& path) {
  if (report_.deniedWrite[0] == '\0')
    path.copy(report_.deniedWrite, sizeof report_.deniedWrite - 1);
  return -EROFS;
}

/// Follows links as the kernel will for `process`, and makes the stand-ins on the way real.
std::optional<fs::path> Guard::resolve(const Target& target, unsigned process) {
  std::deque<fs::path> ahead;
  const auto prepend = [&](const fs::path& path) {
    std::vector<fs::path> parts(path.begin(), path.end());
    std::erase_if(parts, [](const fs::path& part) { return part.empty() || part == "."; });
    ahead.insert(ahead.begin(), parts.begin(), parts.end());
  };
  prepend(target.path);
  fs::path path;
  for (int links = 0; !ahead.empty();) {
    const fs::path part = std::move(ahead.front());
    ahead.pop_front();
    path = part == ".." ? path.parent_path() : path / part;
    if (path == "/proc/self" || path == "/proc/thread-self")
      path = "/proc/" + std::to_string(process);
    if (ahead.empty() && !target.followsLink) break;

    if (isStandIn(path) && isPrivate(path, false)) replaceStandIn(path);
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (fs::is_symlink(status)) {
      if (++links > linkLimit) return std::nullopt;
      prepend(fs::read_symlink(path));
      path = path.parent_path();
    } else if (!ahead.empty() && !fs::is_directory(status)) {
      return std::nullopt;
    }
  }
  return path;
}

/// Copy on write: a file's stand-in becomes a copy, and a folder's a folder of stand-ins.
void Guard::replaceStandIn(const std::string& path) {
  const std::string original = fs::read_symlink(path);
  const fs::file_status status = fs::symlink_status(original);
  if (isWithin(original, "/proc") || isWithin(original, "/dev")) return;
  const std::string fresh = path + ".leakproof-new";
  beforeWrite_();
  if (fs::is_regular_file(status)) {
    copyFile(original, fresh);
  } else if (fs::is_symlink(status)) {
    fs::copy_symlink(original, fresh);
  } else if (fs::is_directory(status)) {
    fs::create_directory(fresh);
    for (const std::string& child : childrenOf(original))
      fs::create_symlink(child, fresh / fs::path(child).filename());
  } else {
    return;
  }
  // An exchange leaves no moment at which another thread finds the path missing.
  if (renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0) {
    fs::remove(fresh);
  } else {
    fs::remove(path);
    fs::rename(fresh, path);
  }
}

bool Guard::isPrivate(const fs::path& path, bool exists) const {
  if (orders_.settings.fence != Fence::Mounts) return isWithinAny(path.native(), orders_.writable);
  const bool mayBeMounted = exists && !fs::is_symlink(path);
  struct statvfs mount{};
  return statvfs((mayBeMounted ? path : path.parent_path()).c_str(), &mount) == 0 &&
         !(mount.f_flag & ST_RDONLY) && canCopyUp(path, exists);
}

/// Semaphores and OpenMP need /dev/shm, which under Landlock is the machine's own.
bool Guard::claimSharedMemory(const fs::path& path, bool exists) {
  if (orders_.settings.fence != Fence::Landlock || path.parent_path() != "/dev/shm") return false;
  if (!exists) sharedMemory_.insert(path);
  return sharedMemory_.contains(path);
}

} // namespace leakproof::sandbox
