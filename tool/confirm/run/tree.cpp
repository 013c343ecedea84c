#include "tool/confirm/run/tree.h"

#include <algorithm>

namespace leakproof::sandbox {

bool isWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

bool isWithinAny(std::string_view path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return isWithin(path, folder); });
}

bool isPlain(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         (character >= '0' && character <= '9') ||
         std::string_view("/._-").find(character) != std::string_view::npos;
}

bool isPlain(std::string_view path) {
  return std::ranges::all_of(path, [](char character) { return isPlain(character); });
}

std::string_view after(std::string_view marker, std::string_view path) {
  const std::size_t at = path.find(marker);
  if (at == std::string_view::npos) return path;
  const std::string_view rest = path.substr(at + marker.size());
  if (rest.empty()) return "/";
  return rest.front() == '/' ? rest : path;
}

bool isStandIn(const std::string& path) {
  const std::string_view original = after(copyMarker, path);
  std::error_code notALink;
  return original != path && fs::read_symlink(path, notALink).native() == original;
}

std::vector<std::string> childrenOf(const std::string& folder, std::size_t limit) {
  std::vector<std::string> children;
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end;
       !error && next != end && children.size() < limit; next.increment(error))
    children.push_back(next->path());
  std::ranges::sort(children);
  return children;
}

void walk(const std::string& folder,
          const std::function<bool(const std::string&, const struct stat&)>& visit) {
  for (const std::string& child : childrenOf(folder)) {
    struct stat status{};
    if (lstat(child.c_str(), &status) == 0 && visit(child, status) && S_ISDIR(status.st_mode))
      walk(child, visit);
  }
}

std::uint64_t sizeOnDisk(const struct stat& status) {
  return static_cast<std::uint64_t>(status.st_blocks) * S_BLKSIZE;
}

std::uint64_t sizeOfTree(const std::string& folder) {
  std::uint64_t bytes = 0;
  walk(folder, [&](const std::string&, const struct stat& status) {
    bytes += sizeOnDisk(status);
    return true;
  });
  return bytes;
}

void copyFile(const std::string& from, const std::string& to) {
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  fs::last_write_time(to, fs::last_write_time(from));
}

void removeTree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error || !fs::is_directory(fs::symlink_status(path, error))) return;
  chmod(path.c_str(), S_IRWXU);
  walk(path, [](const std::string& child, const struct stat& status) {
    return S_ISDIR(status.st_mode) && chmod(child.c_str(), S_IRWXU) == 0;
  });
  fs::remove_all(path, error);
}

std::string stampOf(const struct stat& status) {
  std::string stamp;
  for (const long long part : std::initializer_list<long long>{
           static_cast<long long>(status.st_ino), status.st_mode, status.st_size,
           status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
           status.st_ctim.tv_nsec})
    stamp.append(std::to_string(part)).append(":");
  return stamp;
}

} // namespace leakproof::sandbox
