#include "tool/confirm/build/project_copy.h"

#include "tool/confirm/build/protocol.h"
#include "tool/confirm/run/relocate.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"

#include <fcntl.h>

#include <algorithm>

namespace leakproof::sandbox {
namespace {

constexpr std::size_t entryBudget = 200'000;

std::vector<std::string> resolved(const std::vector<std::string>& folders) {
  std::set<std::string> real;
  for (const std::string& folder : folders) real.insert(fs::canonical(folder));
  return {real.begin(), real.end()};
}

bool isBuildFile(const fs::path& file) {
  const std::string name = file.filename();
  return isOneOf(extensionOf(name), {".make", ".mk", ".ninja", ".cmake", ".rsp", ".sh"}) ||
         llvm::StringRef(name).starts_with_insensitive("makefile") ||
         isOneOf(name, {"GNUmakefile", "CMakeCache.txt", "link.txt", "config.status"});
}

bool isLibrary(const fs::path& file) {
  const std::string name = file.filename();
  return name.ends_with(".a") || name.ends_with(".so") || name.find(".so.") != name.npos;
}

bool isCompiled(const std::string& file) {
  if (isOneOf(extensionOf(file), {".o", ".lo", ".gch", ".pch"})) return true;
  char head[64];
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(opened.get(), head, sizeof head);
  switch (llvm::identify_magic(llvm::StringRef(head, std::max<ssize_t>(size, 0)))) {
  case llvm::file_magic::archive:
  case llvm::file_magic::bitcode:
  case llvm::file_magic::elf_executable:
  case llvm::file_magic::elf_relocatable:
  case llvm::file_magic::elf_shared_object: return true;
  default: return false;
  }
}

/// If CMake configures again, it would take the moved dependencies for missing and fetch them.
std::string withoutFetching(std::string cache) {
  constexpr std::string_view fetching = "\nFETCHCONTENT_FULLY_DISCONNECTED:BOOL=OFF";
  if (const std::size_t at = cache.find(fetching); at != cache.npos)
    cache.replace(at, fetching.size(), "\nFETCHCONTENT_FULLY_DISCONNECTED:BOOL=ON");
  return cache;
}

/// Keeps the time stamp, so that the build does not configure itself again.
void rewrite(const std::string& file, const std::string& text) {
  const auto written = fs::last_write_time(file);
  const fs::perms mode = fs::status(file).permissions();
  fs::remove(file);
  writeFile(file, text);
  fs::permissions(file, mode);
  fs::last_write_time(file, written);
}

} // namespace

ProjectCopy::ProjectCopy(const std::string& buildFolder, const std::vector<std::string>& folders,
                         bool isWhole)
    : spellings_(folders), copy_(buildFolder, {.copied = resolved(folders),
                                               .scratch = buildFolder,
                                               .entryBudget = entryBudget,
                                               .isWhole = isWhole}) {
  walk(root(), [&](const std::string& file, const struct stat& status) {
    std::error_code unreadable;
    if (isWithinAny(after(copyMarker, file), this->folders()) &&
        (S_ISREG(status.st_mode) || (isStandIn(file) && fs::is_regular_file(file, unreadable))))
      prepare(file);
    return true;
  });
  copy_.markClean();
}

void ProjectCopy::prepare(const std::string& file) {
  if (access(file.c_str(), R_OK) != 0) return;
  if (isBuildFile(file)) {
    const std::string text = readFile(file);
    std::string moved = relocated(text);
    if (file.ends_with("/CMakeCache.txt")) moved = withoutFetching(std::move(moved));
    if (moved != text) rewrite(file, moved);
    if (file.ends_with(".ninja")) ninjaFiles_.push_back(file);
    return;
  }
  if (!isCompiled(file)) return;
  if (isStandIn(file)) {
    // A large library is either foreign, or made again from its objects.
    if (isLibrary(file)) return;
    const std::string original = fs::read_symlink(file);
    fs::remove(file);
    copyFile(original, file);
  }
  // Older than any source, it is made again if a rule makes it, and stays if it came prebuilt.
  // Ninja takes a time of zero for a missing file.
  const timespec longAgo[] = {{.tv_sec = 1}, {.tv_sec = 1}};
  checked(utimensat(AT_FDCWD, file.c_str(), longAgo, AT_SYMLINK_NOFOLLOW), file.c_str());
}

std::string ProjectCopy::relocated(std::string text) const {
  for (const std::string& spelling : spellings_)
    if (const std::string real = fs::canonical(spelling); real != spelling)
      text = replacePaths(text, spelling, real);
  for (const std::string& folder : folders()) text = relocate(text, folder, root());
  return text;
}

void ProjectCopy::ignorePostBuildErrors() {
  constexpr llvm::StringLiteral assignment = "  POST_BUILD = ";
  for (const std::string& file : ninjaFiles_) {
    if (!fs::exists(file)) continue;
    const std::string text = readFile(file);
    std::string tolerant;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      const bool isStep = line.consume_front(assignment);
      tolerant += isStep ? (assignment + "{ " + line + " || true; }\n").str() : line.str() + "\n";
    }
    rewrite(file, tolerant);
  }
}

std::vector<std::string> ProjectCopy::harvest(const std::string& layer, bool keepObjects) {
  std::vector<std::string> made;
  fs::create_directories(layer);
  for (const std::string& path : copy_.changes()) {
    const std::string file = root() + path;
    const fs::file_status status = fs::symlink_status(file);
    if (fs::is_directory(status) && !fs::exists(path)) fs::create_directories(layer + path);
    if (!fs::is_regular_file(status) && !fs::is_symlink(status)) continue;
    if (isStandIn(file) || (!keepObjects && isOneOf(extensionOf(path), {".o", ".gch", ".pch"})))
      continue;
    fs::create_directories(fs::path(layer + path).parent_path());
    fs::rename(file, layer + path);
    made.push_back(path);
  }
  removeTree(root());
  // The folders are sorted, so one that lies in another is reached through that one's link.
  std::vector<std::string> linked;
  for (const std::string& folder : folders()) {
    if (isWithinAny(folder, linked)) continue;
    const fs::path link = folder == "/" ? root() : root() + folder;
    fs::create_directories(link.parent_path());
    // The dot tells it from a stand-in, which a trial's write would replace with a copy.
    fs::create_directory_symlink(folder + "/.", link);
    linked.push_back(folder);
  }
  return made;
}

} // namespace leakproof::sandbox
