#include "checks/program/tree.h"

#include "checks/models/catalog.h"
#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <deque>
#include <set>
#include <unordered_set>

namespace leakproof::program {
namespace {

namespace fs = llvm::sys::fs;

bool holdsAny(const std::string& folder, std::initializer_list<std::string_view> names) {
  return llvm::any_of(names, [&](auto name) { return fs::exists(joinPath(folder, name)); });
}

bool mayBeIncluded(const std::string& name) {
  return isSourceName(name) || isHeaderName(name) || hasNoExtension(name);
}

std::vector<std::string> valuesOf(const std::multimap<std::string, std::string>& index,
                                  const std::string& key) {
  std::set<std::string> values;
  for (auto [at, end] = index.equal_range(key); at != end; ++at) values.insert(at->second);
  return {values.begin(), values.end()};
}

// Breadth first, so that a listing that is cut short holds the nearest files.
Listing listAll(const std::string& top, bool recursive) {
  Listing listing;
  std::size_t seen = 0;
  for (std::deque<std::string> folders{top}; !folders.empty(); folders.pop_front()) {
    std::error_code error;
    for (fs::directory_iterator at(folders.front(), error, /*follow_symlinks=*/false), end;
         !error && at != end; at.increment(error), ++seen) {
      const std::string& path = at->path();
      const std::string name = nameOf(path);
      if (name.starts_with('.') || name == "node_modules" || name == "CMakeFiles") continue;
      const fs::file_type type =
          at->type() == fs::file_type::type_unknown ? fs::get_file_type(path, false) : at->type();
      if (type == fs::file_type::directory_file) {
        const bool generated = holdsAny(path, {"CMakeCache.txt", "pyvenv.cfg", "conda-meta"}) &&
                               !holdsAny(path, {"CMakeLists.txt"});
        if (recursive && !generated) folders.push_back(path);
      } else if (mayBeIncluded(name) && type == fs::file_type::regular_file) {
        listing.files.push_back(path);
      } else if (mayBeIncluded(name) && isFile(path)) {
        listing.files.push_back(canonicalPath(path));
      }
    }
    if (error == std::errc::permission_denied) listing.closed.push_back(folders.front());
    listing.complete = seen <= listingLimit;
    if (!listing.complete) break;
  }
  std::sort(listing.files.begin(), listing.files.end());
  return listing;
}

} // namespace

bool holdsManyProjects(const std::string& folder) {
  if (holdsAny(folder, {"CMakeLists.txt", "src"}) && holdsAny(folder, {".git"})) return false;
  llvm::SmallString<128> home;
  if (llvm::sys::path::home_directory(home) && isInside(canonicalPath(home.str()), folder))
    return true;
  const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(folder);
  return folder == "/" || (permissions && (*permissions & fs::sticky_bit));
}

std::string rootAbove(const std::string& folder) {
  for (const std::string& above : foldersUpFrom(folder))
    if (holdsAny(above, {".git", ".hg"}) && !holdsManyProjects(above)) return above;
  static const llvm::Regex inner("^(src|sources?|include|inc|main|apps?|tests?|examples?)$",
                                 llvm::Regex::IgnoreCase);
  const std::string here = canonicalPath(".");
  std::string root = !holdsManyProjects(here) && isInside(folder, here) ? here : folder;
  while (root != "/" && !holdsManyProjects(folderOf(root)) &&
         (inner.match(nameOf(root)) || holdsAny(folderOf(root), {"CMakeLists.txt", "Makefile"})))
    root = folderOf(root);
  return root;
}

Listing listFiles(const std::string& folder) {
  Listing listing = listAll(folder, /*recursive=*/true);
  std::erase_if(listing.files,
                [](const std::string& file) { return !isSourceName(file) && !isHeaderName(file); });
  return listing;
}

bool isVendored(const std::string& file, const std::string& folder) {
  static const llvm::Regex vendored(
      "/((third|3rd)[-_]?party|vendor|extern(als?)?|_?deps|subprojects|vcpkg(_installed)?)/",
      llvm::Regex::IgnoreCase);
  return isInside(file, folder) && vendored.match(llvm::StringRef(file).substr(folder.size()));
}

Tree::Tree(std::string root, std::vector<std::string> otherFiles, const models::Catalog& catalog,
           unsigned jobs)
    : root_(std::move(root)), otherFiles_(std::move(otherFiles)), catalog_(catalog), jobs_(jobs) {}

const Outline& Tree::outline(const std::string& file) {
  return outlines_.get(file, [&] {
    const auto text = llvm::MemoryBuffer::getFile(file);
    return text ? outlineOf((*text)->getBuffer().str()) : Outline();
  });
}

bool Tree::isLibrary(const std::string& file) const {
  // The project's own folder may be named after the library that it uses.
  return catalog_.isLibraryHeader(isInside(file, root_) ? file.substr(root_.size()) : file);
}

const Tree::Index& Tree::names() {
  return names_.get(0, [&] {
    Index index;
    for (const auto& files : {listAll(root_, !holdsManyProjects(root_)).files, otherFiles_})
      for (const std::string& file : files) index.emplace(lowerCase(nameOf(file)), file);
    return index;
  });
}

const Tree::Code& Tree::code() {
  return code_.get(0, [&] {
    std::vector<std::string> files;
    for (const auto& [name, file] : names())
      if ((isSourceName(name) || isHeaderName(name)) && !isLibrary(file)) files.push_back(file);
    forEachIndex(files.size(), jobs_, [&](std::size_t index) { outline(files[index]); });
    Code code;
    for (const std::string& file : files) code.files.emplace(file, &outline(file));
    for (const auto& [file, outline] : code.files) {
      for (const std::string& name : outline->defined) code.definers.emplace(name, file);
      for (const Directive& directive : outline->directives)
        if (directive.kind == Directive::Kind::Include)
          code.includers.emplace(lowerCase(nameOf(withSlashes(directive.name))), file);
    }
    return code;
  });
}

std::vector<std::string> Tree::filesNamed(const std::string& name) {
  return valuesOf(names(), lowerCase(name));
}

std::vector<std::string> Tree::includersOf(const std::string& file) {
  return valuesOf(code().includers, lowerCase(nameOf(file)));
}

std::vector<std::string> Tree::sourcesDefining(const std::string& name) {
  std::vector<std::string> sources;
  for (const std::string& file : valuesOf(code().definers, name)) {
    if (isSourceName(file)) sources.push_back(file);
    // A plain header's prototypes look the same as globals, and everything includes it.
    if (lowerCase(file).ends_with(".h") || lowerCase(file).ends_with(".hpp")) continue;
    llvm::copy_if(includersOf(file), std::back_inserter(sources), isSourceName);
  }
  return sources;
}

std::vector<std::string> Tree::sourcesReaching(const std::vector<std::string>& files) {
  std::set<std::string> reached(files.begin(), files.end());
  for (std::vector<std::string> latest = files; !latest.empty();) {
    std::unordered_set<std::uint64_t> handles;
    for (const std::string& file : latest) {
      handles.insert(wordId(lowerCase(nameOf(file))));
      if (!isSourceName(file) || outline(file).alwaysHasMain) continue;
      for (const std::string& name : outline(file).defined) handles.insert(wordId(name));
    }
    latest.clear();
    const auto isHandle = [&](std::uint64_t word) { return handles.contains(word); };
    for (const auto& [file, outline] : code().files)
      if (!reached.contains(file) && llvm::any_of(outline->words, isHandle)) latest.push_back(file);
    reached.insert(latest.begin(), latest.end());
  }
  std::vector<std::string> sources;
  llvm::copy_if(reached, std::back_inserter(sources), isSourceName);
  return sources;
}

} // namespace leakproof::program
