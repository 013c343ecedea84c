#include "checks/program/setup.h"

#include "checks/models/catalog.h"
#include "checks/program/lookup.h"
#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace leakproof::program {
namespace {

// Deep enough for a name that starts with several "../".
constexpr std::string_view aliasFolder = "/leakproof-virtual/a/l/i/a/s";

std::optional<std::string> valueOf(const std::string& flag, std::string_view spelling) {
  return flag.starts_with(spelling) ? std::optional(flag.substr(spelling.size())) : std::nullopt;
}

std::optional<SearchFolder> userFolderOf(const std::string& flag) {
  if (const auto path = valueOf(flag, "-iquote")) return SearchFolder{*path, /*quotedOnly=*/true};
  if (const auto path = valueOf(flag, "-I")) return SearchFolder{*path};
  return std::nullopt;
}

bool isStandardHeader(const std::string& name, const std::string& path) {
  return path.find("/c++/") != std::string::npos ||
         (name.ends_with(".h") && name.find('/') == std::string::npos);
}

/// Builds a preamble's text from the directives in the order in which the preprocessor meets them.
class PreambleWriter {
public:
  void addMacro(const Directive& macro) {
    pending_ += macro.text + "\n";
    pendingUndo_ += "#undef " + macro.name + "\n";
  }
  void addInclude(const std::string& line) {
    if (!seen_.insert(line).second) return;
    text_ += std::exchange(pending_, {}) + line;
    undo_ += std::exchange(pendingUndo_, {});
  }
  /// The unit defines its macros again itself, each from its own line on.
  std::string text() const { return text_ + undo_; }

private:
  std::string text_, undo_, pending_, pendingUndo_;
  std::set<std::string> seen_;
};

} // namespace

class Planner::Walk {
public:
  Walk(Planner& planner, const CompileCommand& command, const Flags& flags)
      : planner_(planner), tree_(planner.tree_), command_(command) {
    setup_.job = {command.file, flags};
    folders_ = planner.foldersFor(flags);
  }

  Setup run() && {
    for (const std::string& flag : Flags(setup_.job.flags)) {
      if (flag.starts_with("-imacros")) hoisting_ = false;
      if (const auto name = valueOf(flag, "-include"))
        include({Directive::Kind::Include, *name, {}, /*angled=*/true}, command_.file, false);
    }
    visit(command_.file, false);
    if (!setup_.job.virtualFiles.empty()) {
      // A virtual folder exists only with a file in it.
      setup_.job.virtualFiles.emplace(joinPath(aliasFolder, ".exists"), "");
      setup_.job.flags.push_back("-I" + std::string(aliasFolder));
    }
    setup_.preamble.whole = whole_.text();
    setup_.preamble.shared = shared_.text();
    setup_.preamble.flags = preambleFlags();
    setup_.seemsToHaveMain = tree_.outline(command_.file).alwaysHasMain;
    describe();
    return std::move(setup_);
  }

private:
  struct Found {
    std::string path;
    /// Empty when it was not found through a search folder.
    std::string folder;
    bool isSystem = false;
  };

  bool isLibrary(const std::string& path) const {
    return hasNoExtension(path) || planner_.catalog_.isLibraryHeader(path);
  }

  void visit(const std::string& file, bool conditional) {
    const Outline& outline = tree_.outline(file);
    for (const Directive& directive : outline.directives) {
      sawCode_ |= directive.afterCode;
      const bool maybe = conditional || directive.conditional;
      if (directive.kind == Directive::Kind::Include) {
        include(directive, file, maybe);
      } else if (maybe || directive.kind == Directive::Kind::Opaque) {
        hoisting_ = false;
      } else {
        whole_.addMacro(directive);
        shared_.addMacro(directive);
      }
    }
    sawCode_ |= outline.hasCode;
  }

  void include(Directive directive, const std::string& includer, bool conditional) {
    directive.conditional = conditional;
    const std::optional<Found> found = resolve(directive, includer);
    if (found && !found->isSystem && !isLibrary(found->path)) {
      const std::string file = canonicalPath(found->path);
      if (setup_.headers.insert(file).second) visit(file, conditional);
      return;
    }
    if (conditional) return;
    setup_.libraryIncludes.insert(directive.name);
    // A header is a system header through its folder or its alias, and a preamble has no aliases.
    if (!found || !hoisting_ || (found->isSystem && found->folder.empty())) return;
    libraryFolders_.insert(found->folder);
    const std::string line = "#include " + (found->folder.empty() ? '"' + found->path + "\"\n"
                                                                  : "<" + directive.name + ">\n");
    whole_.addInclude(line);
    if (!isStandardHeader(directive.name, found->path)) shared_.addInclude(line);
    setup_.preamble.passesCode |= sawCode_;
  }

  std::optional<Found> search(const Directive& directive, bool system) const {
    for (const SearchFolder& folder : folders_) {
      if (folder.isSystem != system || (folder.quotedOnly && directive.angled)) continue;
      if (std::string path = joinPath(folder.path, directive.name); isFile(path))
        return Found{std::move(path), folder.quotedOnly ? "" : folder.path, system};
    }
    return std::nullopt;
  }

  std::optional<Found> resolve(const Directive& directive, const std::string& includer) {
    const std::string beside = joinPath(folderOf(includer), directive.name);
    if ((!directive.angled || directive.name.starts_with('/')) && isFile(beside))
      return Found{beside};
    if (auto found = search(directive, /*system=*/false)) return found;
    if (const auto alias = aliases_.find(directive.name); alias != aliases_.end())
      return alias->second;
    const std::optional<Found> installed = search(directive, /*system=*/true);
    // Without flags, "linear.h" is more likely the project's own than the one in /usr/include.
    if (installed && (directive.angled || !command_.guessed)) return installed;
    if (directive.conditional && command_.fromBuild) return std::nullopt;
    const std::optional<Located> own = locateInTree(directive, includer, tree_);
    if (own && (!installed || (!own->folder.empty() && !tree_.isLibrary(own->path))))
      return adopt(directive, *own, /*isSystem=*/false);
    if (installed) return installed;
    if (const auto library = locateInstalled(directive, folders_, planner_.catalog_))
      return adopt(directive, *library, /*isSystem=*/true);
    return std::nullopt;
  }

  Found adopt(const Directive& directive, const Located& located, bool isSystem) {
    if (located.folder.empty()) {
      setup_.job.virtualFiles[joinPath(aliasFolder, directive.name)] =
          std::string(isSystem ? "#pragma GCC system_header\n" : "") + "#include \"" +
          located.path + "\"\n";
      if (!located.isCertain) {
        setup_.assumptions.push_back("'" + directive.name + "' is taken to mean " +
                                     displayPath(located.path));
        if (isSystem) addFolderOfLibrary(located.path);
      }
      return aliases_[directive.name] = Found{located.path, {}, isSystem};
    }
    const bool quotedOnly = !isSystem && !directive.angled && !isLibrary(located.path);
    addFolder({located.folder, quotedOnly, isSystem});
    return {located.path, quotedOnly ? "" : located.folder, isSystem};
  }

  // A library's headers include each other by their proper names, as in <opencv2/core.hpp>.
  void addFolderOfLibrary(const std::string& header) {
    const std::string folder = folderOf(folderOf(header));
    const auto holdsIt = [&](const SearchFolder& known) {
      return known.path == folder || known.path == folderOf(header);
    };
    if (llvm::none_of(folders_, holdsIt)) addFolder({folder, false, /*isSystem=*/true});
  }

  void addFolder(const SearchFolder& folder) {
    const char* spelling = folder.isSystem ? "-isystem" : folder.quotedOnly ? "-iquote" : "-I";
    setup_.addedFlags.push_back(spelling + folder.path);
    setup_.job.flags.push_back(setup_.addedFlags.back());
    folders_ = planner_.foldersFor(setup_.job.flags);
  }

  // Units share a preamble though each has include folders of its own, unless one of those could
  // change what a library header includes.
  Flags preambleFlags() const {
    Flags flags;
    for (const std::string& flag : setup_.job.flags) {
      const std::optional<SearchFolder> folder = userFolderOf(flag);
      const bool isOwn =
          folder && !libraryFolders_.contains(folder->path) &&
          (folder->path == aliasFolder || isInside(canonicalPath(folder->path), tree_.root()));
      if (flag.starts_with("-include") || (isOwn && !hidesALibraryHeader(folder->path))) continue;
      flags.push_back(flag);
    }
    return flags;
  }

  bool hidesALibraryHeader(const std::string& own) const {
    return llvm::any_of(folders_, [&](const SearchFolder& other) {
      if (other.path == own || (!other.isSystem && !libraryFolders_.contains(other.path)))
        return false;
      return planner_.sharesAName(own, other.path);
    });
  }

  void describe() {
    std::vector<std::string>& identity = setup_.identity;
    identity = {command_.file,
                command_.guessed     ? "guessed"
                : command_.fromBuild ? "built"
                                     : "given",
                setup_.preamble.whole};
    // A link can come to lead to another file with the same contents.
    llvm::append_range(identity, setup_.headers);
    llvm::append_range(identity, setup_.job.flags);
    llvm::append_range(identity, setup_.preamble.flags);
    for (const auto& [path, text] : setup_.job.virtualFiles) identity.push_back(path + text);
    for (const SearchFolder& folder : folders_)
      if (!llvm::is_contained(setup_.job.flags, "-I" + folder.path) && !folder.quotedOnly)
        setup_.preamble.systemFolders += folder.path + "\n";
    identity.push_back(setup_.preamble.systemFolders);
  }

  Planner& planner_;
  Tree& tree_;
  const CompileCommand& command_;
  Setup setup_;
  std::vector<SearchFolder> folders_;
  std::set<std::string> libraryFolders_;
  std::map<std::string, Found> aliases_;
  PreambleWriter whole_;
  PreambleWriter shared_;
  bool hoisting_ = true;
  bool sawCode_ = false;
};

// Asking the driver takes milliseconds, so it is asked once for all units that differ only in
// their own folders and macros.
std::vector<SearchFolder> Planner::foldersFor(const Flags& flags) {
  std::vector<SearchFolder> own;
  Flags rest;
  for (const std::string& flag : flags) {
    if (const auto folder = userFolderOf(flag))
      own.push_back(*folder);
    else if (!flag.starts_with("-D") && !flag.starts_with("-include"))
      rest.push_back(flag);
  }
  const auto& others = systemFolders_.get(rest, [&] { return searchFolders(rest); });
  std::vector<SearchFolder> folders;
  for (const bool quotedOnly : {true, false})
    for (const SearchFolder& folder : own) {
      // As for the compiler, -I with one of the system's folders changes nothing.
      const auto same = [&](const SearchFolder& other) { return other.path == folder.path; };
      if (folder.quotedOnly == quotedOnly && llvm::none_of(others, same)) folders.push_back(folder);
    }
  llvm::append_range(folders, others);
  return folders;
}

bool Planner::sharesAName(const std::string& folder, const std::string& other) {
  return sharesAName_.get({folder, other}, [&] {
    return llvm::any_of(namesIn(folder), [&](const std::string& name) {
      return !isSourceName(name) && llvm::sys::fs::exists(joinPath(other, name));
    });
  });
}

Setup Planner::plan(const CompileCommand& command, const Flags& flags) {
  return Walk(*this, command, flags).run();
}

} // namespace leakproof::program
