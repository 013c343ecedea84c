#include "tool/confirm/run/working_copy.h"

#include "tool/confirm/run/tree.h"

#include <unistd.h>

#include <deque>

namespace leakproof::sandbox {
namespace {

constexpr std::uint64_t largestCopy = 16 << 20;
constexpr std::uint64_t byteBudget = 256 << 20;
constexpr std::uint64_t largestWhole = std::uint64_t{4} << 30;
constexpr std::size_t mostEntriesOfWhole = 200'000;

std::runtime_error tooMuchToCopy(const std::string& path) {
  return std::runtime_error(
      "without seccomp a write to " + path +
      " could be kept from the original only by a copy, and "
      "the folder is too large for that; run from a smaller folder, or allow seccomp");
}

/// A folder's own time stamps change with its contents, which are compared one by one.
std::string identityOf(const struct stat& status) {
  return S_ISDIR(status.st_mode) ? std::to_string(status.st_mode) : stampOf(status);
}

std::string identityOf(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? identityOf(status) : "";
}

} // namespace

WorkingCopy::WorkingCopy(const std::string& folder, Contents contents)
    : root_(folder + std::string(copyMarker)), contents_(std::move(contents)) {
  for (const std::string& path : contents_.copied) planFolders(path);
  for (const std::string& path : contents_.linked) planFolders(path);
  planLayer();
  planCopies();
  planStandIns();
  restore();
}

void WorkingCopy::planFolders(const std::string& path) {
  for (fs::path folder = path; entries_.try_emplace(folder, Entry{Kind::Folder}).second;)
    folder = folder.parent_path();
}

void WorkingCopy::planLayer() {
  if (contents_.layer.empty()) return;
  walk(contents_.layer, [&](const std::string& file, const struct stat& status) {
    const std::string path = file.substr(contents_.layer.size());
    if (S_ISDIR(status.st_mode))
      planFolders(path);
    else if (S_ISLNK(status.st_mode))
      entries_[path] = {Kind::Link, fs::read_symlink(file)};
    else
      entries_[path] = {Kind::File, file};
    return true;
  });
}

void WorkingCopy::planCopies() {
  const bool isWhole = contents_.isWhole;
  std::size_t entriesLeft = isWhole ? mostEntriesOfWhole : contents_.entryBudget;
  std::uint64_t bytesLeft = isWhole ? largestWhole : byteBudget;
  std::deque<std::string> folders(contents_.copied.begin(), contents_.copied.end());
  for (; !folders.empty(); folders.pop_front()) {
    const std::string& folder = folders.front();
    const std::vector<std::string> children = childrenOf(folder, entriesLeft + 1);
    if (children.size() > entriesLeft && isWhole) throw tooMuchToCopy(folder);
    if (children.size() > entriesLeft || !listed_.insert(folder).second) continue;
    entriesLeft -= children.size();
    entries_[folder] = {Kind::Folder};
    for (const std::string& child : children) {
      struct stat status{};
      if (lstat(child.c_str(), &status) != 0) continue;
      const auto size = static_cast<std::uint64_t>(status.st_size);
      Entry entry{Kind::Link, child};
      if (S_ISLNK(status.st_mode)) {
        entry.source = fs::read_symlink(child);
        if (isWithinAny(entry.source, contents_.copied)) entry.source.insert(0, root_);
      } else if (access(child.c_str(), R_OK) != 0) {
        // It stays a stand-in, and as unreadable as it was.
      } else if (S_ISREG(status.st_mode) && (isWhole || size <= std::min(largestCopy, bytesLeft))) {
        if (size > bytesLeft) throw tooMuchToCopy(child);
        entry.kind = Kind::File;
        bytesLeft -= size;
      } else if (S_ISDIR(status.st_mode) && !child.ends_with("/.git") &&
                 !child.ends_with(copyMarker) &&
                 !isWithinAny(child, {contents_.scratch, "/proc", "/sys", "/dev"})) {
        folders.push_back(child);
      }
      entries_.try_emplace(child, std::move(entry));
    }
  }
}

void WorkingCopy::planStandIns() {
  for (const auto& [path, entry] : entries_)
    if (entry.kind == Kind::Folder && !listed_.contains(path))
      for (const std::string& child : childrenOf(path))
        entries_.try_emplace(child, Entry{Kind::Link, child});
}

void WorkingCopy::create(const std::string& path, Entry& entry) {
  const std::string copy = root_ + path;
  switch (entry.kind) {
  case Kind::Folder: fs::create_directories(copy); break;
  case Kind::Link: fs::create_symlink(entry.source, copy); break;
  case Kind::File:
    // The user may have deleted it since the plan was made.
    if (fs::exists(entry.source)) copyFile(entry.source, copy);
    break;
  }
  entry.stamp = identityOf(copy);
}

void WorkingCopy::markClean() {
  for (auto& [path, entry] : entries_) entry.stamp = identityOf(root_ + path);
}

std::vector<std::string> WorkingCopy::changes() const {
  std::vector<std::string> changed;
  walk(root_, [&](const std::string& copy, const struct stat& status) {
    std::string path = copy.substr(root_.size());
    const auto known = entries_.find(path);
    if (known == entries_.end() || known->second.stamp != identityOf(status))
      changed.push_back(std::move(path));
    return true;
  });
  return changed;
}

void WorkingCopy::restore() {
  for (const std::string& path : changes()) removeTree(root_ + path);
  for (auto& [path, entry] : entries_)
    if (identityOf(root_ + path).empty()) create(path, entry);
}

} // namespace leakproof::sandbox
