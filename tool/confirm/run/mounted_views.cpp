#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/view.h"

#include "llvm/Support/Program.h"

#include <mntent.h>

#include <algorithm>
#include <set>

namespace leakproof::sandbox {
namespace {

/// A folder with a mount below it costs one mount for each entry, at every trial.
constexpr std::size_t largestSplit = 200;

std::vector<std::string> mountPoints() {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "re"),
                                                    endmntent);
  if (!table) throw std::runtime_error("/proc is not mounted");
  std::vector<std::string> points;
  mntent entry{};
  std::vector<char> line(1 << 16);
  while (getmntent_r(table.get(), &entry, line.data(), static_cast<int>(line.size())))
    points.emplace_back(entry.mnt_dir);
  return points;
}

bool hasMountsBelow(const std::string& folder, const std::vector<std::string>& points) {
  return std::ranges::any_of(
      points, [&](const std::string& point) { return point != folder && isWithin(point, folder); });
}

/// Writes bubblewrap's options for one job. Later mounts cover earlier ones.
class Mounts {
public:
  Mounts(const std::vector<std::string>& points, const std::string& layer, Launch& launch)
      : points_(points), layer_(layer), launch_(launch) {}

  void add(std::initializer_list<std::string> options) {
    launch_.wrapper.insert(launch_.wrapper.end(), options);
  }

  void makePrivate(const std::string& folder) {
    // An overlay would hide the mounts below it, and in a user namespace the kernel refuses one.
    if (hasMountsBelow(folder, points_))
      split(folder);
    else
      overlay(folder);
  }

  /// Shows the files of the layer that no overlay could take in.
  void bindRestOfLayer() {
    if (layer_.empty()) return;
    walk(layer_, [&](const std::string& file, const struct stat& status) {
      const std::string path = file.substr(layer_.size());
      if (isWithinAny(path, layered_)) return false;
      if (!S_ISDIR(status.st_mode)) add({"--ro-bind-try", file, path});
      return true;
    });
  }

private:
  void overlay(const std::string& folder) {
    add({"--overlay-src", folder});
    // The sources of one overlay must not contain each other.
    if (!layer_.empty() && !isWithin(layer_, folder) && fs::is_directory(layer_ + folder)) {
      add({"--overlay-src", layer_ + folder});
      layered_.push_back(folder);
    }
    add({"--tmp-overlay", folder});
    // All overlays write to one file system.
    if (!std::exchange(hasOverlay_, true)) launch_.orders.measured.push_back(folder);
  }

  /// Rebuilds `folder` entry by entry. Its own files, or all of it if it is large, stay read-only.
  void split(const std::string& folder) {
    const std::vector<std::string> children = childrenOf(folder, largestSplit + 1);
    if (folder == "/" || children.size() > largestSplit) return;
    add({"--tmpfs", folder});
    launch_.orders.measured.push_back(folder);
    for (const std::string& child : children) {
      std::error_code gone;
      const fs::file_status status = fs::symlink_status(child, gone);
      if (fs::is_symlink(status)) {
        add({"--symlink", fs::read_symlink(child), child});
        continue;
      }
      add({"--ro-bind-try", child, child});
      if (fs::is_directory(status) && access(child.c_str(), R_OK | W_OK | X_OK) == 0)
        makePrivate(child);
    }
  }

  const std::vector<std::string>& points_;
  const std::string& layer_;
  Launch& launch_;
  std::vector<std::string> layered_;
  bool hasOverlay_ = false;
};

class MountedViews : public Views {
public:
  MountedViews(std::string bubblewrap, std::string workingFolder)
      : bubblewrap_(std::move(bubblewrap)), workingFolder_(std::move(workingFolder)) {
    ambient_.erase("");
    // Data may be kept there, which a fresh /dev would hide.
    if (fs::is_directory("/dev/shm")) ambient_.insert(fs::canonical("/dev/shm"));
  }

  void enter(const Program& program, const Job& job, Launch& launch) override {
    Mounts mounts(points_, program.layer, launch);
    // The warden is process 1, so that the kernel ends all the others with it.
    mounts.add({bubblewrap_, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--ro-bind", "/", "/",
                "--dev", "/dev", "--proc", "/proc", "--chdir", "/"});
    launch.orders.measured.emplace_back("/dev");
    if (!launch.orders.settings.allowNetwork) mounts.add({"--unshare-net"});
    for (const std::string& device : devices_) mounts.add({"--dev-bind", device, device});

    std::set<std::string> project(program.folders.begin(), program.folders.end());
    project.insert(workingFolder_);
    std::set<std::string> folders = ambient_;
    folders.insert(project.begin(), project.end());
    for (const std::string& folder : folders) {
      // What a build writes to the real project would vanish with the overlay, and leave the
      // stale file to be run: it has to fail instead.
      if (job.directory.empty() || !project.contains(folder))
        mounts.makePrivate(folder);
      else if (folder != "/")
        mounts.add({"--ro-bind", folder, folder});
    }
    mounts.bindRestOfLayer();
    for (std::size_t count = 0; const auto& [path, text] : job.files) {
      const std::string copy = launch.orders.channel + "/file-" + std::to_string(++count);
      writeFile(copy, text);
      mounts.add({"--bind", copy, fs::weakly_canonical(path)});
    }
    for (const std::string& folder : job.outputFolders) mounts.add({"--bind", folder, folder});
    mounts.add({"--bind", launch.orders.channel, launch.orders.channel, "--"});
  }

private:
  const std::string bubblewrap_;
  const std::string workingFolder_;
  const std::vector<std::string> points_ = mountPoints();
  const std::vector<std::string> devices_ = gpuDevices();
  std::set<std::string> ambient_ = {fs::canonical("/tmp"), folderNamedBy("HOME"),
                                    folderNamedBy("TMPDIR")};
};

} // namespace

bool suitsOverlay(const std::string& folder) {
  struct stat status{};
  const bool isOwn = stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
                     status.st_gid == getegid();
  return (isOwn || geteuid() == 0) && !hasMountsBelow(folder, mountPoints());
}

std::unique_ptr<Views> mountedViews(const std::string& workingFolder) {
  const auto bubblewrap = llvm::sys::findProgramByName("bwrap");
  if (!bubblewrap) throw std::runtime_error("bwrap is not in PATH");
  return std::make_unique<MountedViews>(*bubblewrap, workingFolder);
}

} // namespace leakproof::sandbox
