#include "checks/program/database.h"

#include "checks/program/outline.h"
#include "checks/program/paths.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace leakproof::program {
namespace {

namespace tooling = clang::tooling;

constexpr std::string_view commandsName = "compile_commands.json";
constexpr std::string_view flagsName = "compile_flags.txt";

std::optional<std::string> databaseIn(const std::string& folder) {
  for (const std::string_view name : {commandsName, flagsName})
    if (std::string path = joinPath(folder, name); isFile(path)) return path;
  return std::nullopt;
}

// Presets and IDEs nest them, as in out/build/linux-debug.
std::optional<std::string> databaseInBuildFolders(const std::string& folder, int depth = 0) {
  static const llvm::Regex usual("^(.*build.*|out|bin|debug|release)$", llvm::Regex::IgnoreCase);
  constexpr int deepest = 3;
  for (const std::string& name : namesIn(folder)) {
    if (depth == 0 && !usual.match(name)) continue;
    const std::string inner = joinPath(folder, name);
    if (name == "CMakeFiles" || name == "_deps" || !isFolder(inner)) continue;
    if (std::string path = joinPath(inner, commandsName); isFile(path)) return path;
    if (depth + 1 == deepest || isFile(joinPath(inner, "CMakeCache.txt"))) continue;
    if (auto path = databaseInBuildFolders(inner, depth + 1)) return path;
  }
  return std::nullopt;
}

std::string targetOf(const std::vector<std::string>& arguments) {
  static const llvm::Regex object("(CMakeFiles/([^/]+)\\.dir|([^/]+)\\.p)/.*\\.o$");
  llvm::SmallVector<llvm::StringRef, 4> parts;
  for (const std::string& argument : arguments)
    if (argument.ends_with(".o") && object.match(argument, &parts))
      return (parts[2].empty() ? parts[3] : parts[2]).str();
  return {};
}

CompileCommand convert(const tooling::CompileCommand& command, const std::string& file) {
  CompileCommand result{command.Directory, file, command.CommandLine};
  if (result.arguments.size() > 1 && nameOf(result.arguments.front()).ends_with("ccache"))
    result.arguments.erase(result.arguments.begin());
  return result;
}

CompileCommand forMember(CompileCommand unity, const std::string& member) {
  for (std::string& word : unity.arguments)
    if (nameOf(word) == nameOf(unity.file)) word = member;
  unity.file = member;
  return unity;
}

std::unique_ptr<tooling::CompilationDatabase> readFile(const std::string& file,
                                                       std::string& problem) {
  const auto bytes = llvm::MemoryBuffer::getFile(file, false, true, /*IsVolatile=*/true);
  if (!bytes) {
    problem = bytes.getError().message();
    return nullptr;
  }
  llvm::StringRef text = (*bytes)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (nameOf(file) == flagsName)
    return tooling::FixedCompilationDatabase::loadFromBuffer(folderOf(canonicalPath(file)), text,
                                                             problem);
  // Clang would take the entries that it has read so far for all of them.
  if (!std::string_view(text.rtrim()).ends_with(']')) {
    problem = "it is cut short, or is not a JSON list in UTF-8";
    return nullptr;
  }
  return tooling::JSONCompilationDatabase::loadFromBuffer(text, problem,
                                                          tooling::JSONCommandLineSyntax::Gnu);
}

} // namespace

std::vector<std::string> unityMembers(const std::string& file) {
  // As CMake and Meson name them.
  static const llvm::Regex generated("/CMakeFiles/.*/Unity/unity_|\\.p/[^/]*unity[0-9]*\\.");
  std::vector<std::string> members;
  if (lowerCase(nameOf(file)).find("unity") == std::string::npos || !generated.match(file))
    return members;
  if (const auto text = llvm::MemoryBuffer::getFile(file))
    for (const Directive& directive : outlineOf((*text)->getBuffer().str()).directives)
      if (directive.kind == Directive::Kind::Include && isSourceName(directive.name))
        members.push_back(canonicalPath(joinPath(folderOf(file), directive.name)));
  return members;
}

struct Database::Loaded {
  /// Answers for files that the build does not compile, from the most similar one that it does.
  std::unique_ptr<tooling::CompilationDatabase> similar;
  std::map<std::string, std::vector<CompileCommand>> commands;
};

Database::Database(std::optional<Flags> flags) : flags_(std::move(flags)) {}

llvm::Expected<Database> Database::load(const std::string& path, Flags extra) {
  const std::optional<std::string> file = isFile(path) ? path : databaseIn(path);
  if (!file)
    return llvm::createStringError(
        llvm::inconvertibleErrorCode(),
        "there is no compile_commands.json in '" + path +
            "'; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or leave out -p");
  std::string problem;
  std::unique_ptr<tooling::CompilationDatabase> read = readFile(*file, problem);
  if (!read)
    return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                   "cannot read '" + displayPath(*file) + "': " + problem +
                                       "; generate it again, or give the flags after --");
  read = tooling::expandResponseFiles(std::move(read), llvm::vfs::getRealFileSystem());

  auto loaded = std::make_shared<Loaded>();
  const std::string home = folderOf(canonicalPath(*file));
  for (const std::string& name : read->getAllFiles())
    for (tooling::CompileCommand& entry : read->getCompileCommands(name)) {
      if (entry.CommandLine.empty()) continue;
      entry.Directory = joinPath(home, entry.Directory);
      CompileCommand command =
          convert(entry, canonicalPath(joinPath(entry.Directory, entry.Filename)));
      command.target = targetOf(command.arguments);
      command.fromBuild = true;
      const std::vector<std::string> members = unityMembers(command.file);
      for (const std::string& member : members)
        loaded->commands[member].push_back(forMember(command, member));
      if (members.empty()) loaded->commands[command.file].push_back(std::move(command));
    }
  loaded->similar = tooling::inferMissingCompileCommands(std::move(read));
  Database database(std::move(extra));
  database.loaded_ = std::move(loaded);
  return database;
}

std::optional<std::string> Database::findIn(const std::string& folder) {
  const std::optional<std::string> path = databaseIn(folder);
  return path ? path : databaseInBuildFolders(folder);
}

std::optional<std::string> Database::find(const std::string& folder, const std::string& root) {
  for (const std::string& above : foldersUpFrom(folder))
    if (auto path = isInside(above, root) ? findIn(above) : databaseIn(above)) return path;
  return std::nullopt;
}

std::vector<CompileCommand> Database::commandsFor(const std::string& file) const {
  std::vector<CompileCommand> commands;
  if (loaded_) {
    if (const auto known = loaded_->commands.find(file); known != loaded_->commands.end())
      commands = known->second;
    else
      for (const tooling::CompileCommand& similar : loaded_->similar->getCompileCommands(file))
        commands.push_back(convert(similar, file));
  }
  if (commands.empty()) {
    commands.push_back({canonicalPath("."), file, {"c++", "-c", file}});
    commands.back().guessed = !flags_ || flags_->empty();
  }
  if (flags_)
    for (CompileCommand& command : commands) addArguments(command, {}, *flags_);
  return commands;
}

std::vector<std::string> Database::files() const {
  std::vector<std::string> files;
  if (loaded_)
    for (const auto& [file, commands] : loaded_->commands) files.push_back(file);
  return files;
}

} // namespace leakproof::program
