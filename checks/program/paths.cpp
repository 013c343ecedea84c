#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace leakproof::program {

namespace fs = llvm::sys::fs;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string joinPath(std::string_view folder, std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  std::string joined(folder);
  if (!joined.ends_with('/')) joined += '/';
  return joined.append(path);
}

std::string canonicalPath(std::string_view path) {
  llvm::SmallString<256> result;
  if (!fs::real_path(path, result)) return result.str().str();
  result = llvm::StringRef(path);
  if (!fs::make_absolute(result)) llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return result.str().str();
}

std::string displayPath(std::string_view path) {
  const std::string here = canonicalPath(".");
  if (path == here) return ".";
  if (here == "/" || !isInside(path, here)) return std::string(path);
  return std::string(path.substr(here.size() + 1));
}

std::string folderOf(std::string_view path) { return llvm::sys::path::parent_path(path).str(); }
std::string nameOf(std::string_view path) { return llvm::sys::path::filename(path).str(); }
std::string lowerCase(std::string_view text) { return llvm::StringRef(text).lower(); }
bool isFile(std::string_view path) { return fs::is_regular_file(path); }
bool isFolder(std::string_view path) { return fs::is_directory(path); }

bool isInside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::vector<std::string> foldersUpFrom(std::string_view folder) {
  std::vector<std::string> folders;
  for (std::string at(folder); !at.empty(); at = folderOf(at)) folders.push_back(at);
  return folders;
}

std::vector<std::string> namesIn(std::string_view folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    names.push_back(nameOf(at->path()));
  std::sort(names.begin(), names.end());
  return names;
}

std::size_t distanceBetween(std::string_view from, std::string_view to) {
  constexpr std::size_t stepUp = 1000;
  const auto [restOfFrom, restOfTo] = std::mismatch(from.begin(), from.end(), to.begin(), to.end());
  return stepUp * std::count(restOfFrom, from.end(), '/') + std::count(restOfTo, to.end(), '/');
}

bool hasNoExtension(std::string_view path) { return !llvm::sys::path::has_extension(path); }

bool isSourceName(std::string_view path) {
  static constexpr std::array endings{".cpp",  ".cc",  ".cxx",  ".c++",  ".cp",  ".c",  ".cu",
                                      ".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp"};
  return llvm::is_contained(endings, llvm::sys::path::extension(path).lower());
}

bool isCudaName(std::string_view path) {
  const std::string ending = llvm::sys::path::extension(path).lower();
  return ending == ".cu" || ending == ".cuh";
}

bool isHeaderName(std::string_view path) {
  static constexpr std::array endings{".h",   ".hpp", ".hh",  ".hxx", ".h++", ".tpp",
                                      ".ipp", ".inl", ".tcc", ".txx", ".cuh"};
  return llvm::is_contained(endings, llvm::sys::path::extension(path).lower());
}

} // namespace leakproof::program
