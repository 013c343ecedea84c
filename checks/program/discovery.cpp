#include "checks/program/discovery.h"

#include "checks/program/paths.h"
#include "checks/program/users.h"

#include <llvm/ADT/STLExtras.h>

namespace leakproof::program {
namespace {

using Sources = std::vector<SourcePointer>;

class Search {
public:
  Search(const Wanted& wanted, Tree& tree, Reader& reader, const CommandsFor& commandsFor)
      : wanted_(wanted), tree_(tree), reader_(reader), commandsFor_(commandsFor),
        linker_(tree, reader, commandsFor, wanted.files) {}

  Discovery run() && {
    std::set<std::string> roots;
    std::vector<std::string> parts;
    for (const std::string& file : wanted_.files) {
      if (standsAlone(file)) roots.insert(file);
      if (!tree_.outline(file).alwaysHasMain) parts.push_back(file);
    }
    const bool asksOthers = wanted_.otherMains && !parts.empty() && mayHaveOtherMains();
    if (asksOthers)
      for (const std::string& file : likelyUsers(parts, tree_, linker_))
        if (isSourceName(file) && tree_.outline(file).hasMain) roots.insert(file);
    const Sources sources = addPrograms(roots);
    if (asksOthers) addPrograms(unlikelyUsers(parts, roots));

    Sources rest;
    for (const SourcePointer& source : sources)
      if (isLeftOver(source->command.file)) rest.push_back(source);
    addLibraries(rest);
    // An included file may not parse alone, so what includes it is tried first.
    const auto isTopmost = [&](const std::string& file) { return includersOf(file).empty(); };
    addLibraries(
        read(aboveLeftOvers([&](auto& file) { return isSourceName(file) && isTopmost(file); })));
    addLibraries(read(aboveLeftOvers(isTopmost)));
    addLibraries(read(aboveLeftOvers([&](auto& file) { return isLeftOver(file); })));
    return std::move(result_);
  }

private:
  /// Whether the file is compiled, and not only included.
  bool standsAlone(const std::string& file) {
    return tree_.outline(file).hasMain ||
           (isSourceName(file) &&
            (commandsFor_(file).front().fromBuild || includersOf(file).empty()));
  }

  std::vector<std::string> includersOf(const std::string& file) {
    return tree_.includersOf(file, tree_.all());
  }

  bool mayHaveOtherMains() {
    const Sketch::Word main = Sketch::wordOf("main");
    return llvm::any_of(tree_.all(), [&](const Tree::File* file) {
      return !wanted_.files.contains(file->path) && file->sketch.mayHold(main) &&
             tree_.outline(file->path).hasMain;
    });
  }

  /// Before a file is taken for one that no program uses, the nearest mains that might are asked.
  std::set<std::string> unlikelyUsers(const std::vector<std::string>& parts,
                                      const std::set<std::string>& asked) {
    constexpr std::size_t mostAsked = 8;
    std::map<std::string, std::vector<std::string>> byFolder;
    for (const std::string& file : parts)
      if (isLeftOver(file)) byFolder[folderOf(file)].push_back(file);
    std::set<std::pair<std::size_t, std::string>> ranked;
    for (const auto& [folder, files] : byFolder)
      for (const std::string& file : tree_.sourcesReaching(files, tree_.around(files.front())))
        if (tree_.outline(file).hasMain && !asked.contains(file))
          ranked.emplace(distanceBetween(files.front(), file), file);
    std::set<std::string> mains;
    for (const auto& [distance, file] : ranked)
      if (mains.size() < mostAsked) mains.insert(file);
    return mains;
  }

  Sources addPrograms(const std::set<std::string>& files) {
    Sources sources = read(files);
    for (const SourcePointer& source : sources) {
      const std::string& file = source->command.file;
      if (definesMain(*source)) addProgram(source);
      // What was named may be used by it, and would pass if it were checked alone.
      else if (!source->failure.empty() && !wanted_.files.contains(file))
        result_.programs.push_back({source});
      else if (source->failure.empty() && wanted_.files.contains(file) &&
               tree_.outline(file).hasMain)
        result_.switchedOff.push_back(file);
    }
    return sources;
  }

  bool isLeftOver(const std::string& file) const {
    return wanted_.files.contains(file) && !covered_.contains(file);
  }

  Sources read(const std::set<std::string>& files) {
    std::vector<CompileCommand> commands;
    for (const std::string& file : files) llvm::append_range(commands, commandsFor_(file));
    Sources sources = reader_.read(commands, [&] { return linker_.likelyUnits(files); });
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    return sources;
  }

  void cover(const Source& source) {
    covered_.insert(source.command.file);
    covered_.insert(source.headers.begin(), source.headers.end());
  }

  bool isWanted(const SourcePointer& source) const {
    const auto named = [&](const std::string& file) { return wanted_.files.contains(file); };
    return named(source->command.file) || llvm::any_of(source->headers, named);
  }

  void addProgram(const SourcePointer& main) {
    Sources program = linker_.link(main);
    if (llvm::none_of(program, [&](const SourcePointer& source) { return isWanted(source); }))
      return;
    for (const SourcePointer& source : program) cover(*source);
    result_.programs.push_back(std::move(program));
  }

  /// A source in the folder of the only `main` that was named is that program's dead code.
  bool isUncalled(const Source& source) {
    if (!onlyMain_) {
      std::set<std::string> mains;
      for (const auto* files : {&wanted_.files, &wanted_.alongside})
        for (const std::string& file : *files)
          if (tree_.outline(file).alwaysHasMain) mains.insert(file);
      onlyMain_ = mains.size() == 1 ? *mains.begin() : "";
    }
    return source.unit && isSourceName(source.command.file) && source.command.file != *onlyMain_ &&
           folderOf(source.command.file) == folderOf(*onlyMain_);
  }

  // Code without a main is analysed as one program as far as its names allow, so that a function
  // which another file calls is not taken for an entry.
  void addLibraries(const Sources& sources) {
    for (const SourcePointer& source : sources) {
      if (covered_.contains(source->command.file) || !isWanted(source)) continue;
      if (definesMain(*source)) {
        addProgram(source);
      } else if (isUncalled(*source)) {
        result_.uncalled.push_back(source->command.file);
        cover(*source);
      } else {
        addToLibrary(linker_.link(source));
      }
    }
  }

  void addToLibrary(const Sources& closure) {
    const auto accepts = [&](const Library& library) {
      return llvm::all_of(closure, [&](const SourcePointer& source) {
        return library.members.contains(source.get()) || !definesAnyOf(*source, library.exclusive);
      });
    };
    auto library = llvm::find_if(libraries_, accepts);
    if (library == libraries_.end()) {
      library = libraries_.insert(library, {result_.programs.size()});
      result_.programs.emplace_back();
    }
    for (const SourcePointer& source : closure) {
      if (!library->members.insert(source.get()).second) continue;
      if (source->unit)
        for (const Symbol symbol : source->unit->contents().exclusive)
          library->exclusive.insert(symbol);
      result_.programs[library->program].push_back(source);
      cover(*source);
    }
  }

  /// The wanted files that nothing has read yet, and whatever includes them, as far as `keep`
  /// takes.
  std::set<std::string> aboveLeftOvers(llvm::function_ref<bool(const std::string&)> keep) {
    std::vector<std::string> open;
    for (const std::string& file : wanted_.files)
      if (isLeftOver(file)) open.push_back(file);
    std::set<std::string> files(open.begin(), open.end());
    while (!open.empty()) {
      const std::vector<std::string> includers = includersOf(open.back());
      open.pop_back();
      for (const std::string& includer : includers)
        if (files.insert(includer).second) open.push_back(includer);
    }
    std::erase_if(files, [&](const std::string& file) { return !keep(file); });
    return files;
  }

  struct Library {
    std::size_t program = 0;
    std::set<const Source*> members;
    Symbols exclusive;
  };

  const Wanted& wanted_;
  Tree& tree_;
  Reader& reader_;
  const CommandsFor& commandsFor_;
  Linker linker_;
  Discovery result_;
  std::set<std::string> covered_;
  std::vector<Library> libraries_;
  std::optional<std::string> onlyMain_;
};

} // namespace

Discovery discover(const Wanted& wanted, Tree& tree, Reader& reader,
                   const CommandsFor& commandsFor) {
  return Search(wanted, tree, reader, commandsFor).run();
}

} // namespace leakproof::program
