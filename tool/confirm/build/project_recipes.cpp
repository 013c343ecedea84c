// Builds that a build system makes, in a copy of the project.
#include "tool/confirm/build/project_copy.h"
#include "tool/confirm/build/recipes.h"
#include "tool/confirm/build/units.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"
#include "tool/confirm/run/view.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace leakproof::sandbox {
namespace {

/// A step that installs outside the project is refused, and the program does not need it. So the
/// build is run again past such errors, and counts unless a compiler has failed.
void runBuild(Workshop& workshop, ProjectCopy& copy, Workshop::Step step) {
  step.project = copy.folders();
  const Outcome first = workshop.attempt(step);
  // Were that ignored, the stale file in the user's tree would be linked or run.
  const auto missedProject = [&](const Outcome& outcome) {
    return outcome.deniedWrite && isWithinAny(*outcome.deniedWrite, copy.folders());
  };
  if (missedProject(first) || (!first.succeeded() && !first.deniedWrite))
    workshop.fail(step, first);
  if (first.succeeded()) return;

  const unsigned failuresBefore = workshop.trace().compilerFailures;
  copy.ignorePostBuildErrors();
  Workshop::Step again = step;
  again.name = "building without the step that writes to " + *first.deniedWrite;
  again.environment["MAKEFLAGS"] = "i";
  const Outcome second = workshop.attempt(again);
  if (!second.succeeded() || missedProject(second) ||
      workshop.trace().compilerFailures > failuresBefore)
    workshop.fail(step, second);
}

Built buildInCopy(Workshop& workshop, ProjectCopy& copy, const Workshop::Step& step,
                  bool keepObjects) {
  runBuild(workshop, copy, step);
  Built built;
  Program& program = built.program;
  program.layer = workshop.folder() + std::string(layerMarker);
  program.folders = copy.folders();
  std::vector<std::string> libraryFolders;
  for (const fs::path made : copy.harvest(program.layer, keepObjects)) {
    fs::path folder = made.parent_path();
    if (made.extension() == ".so" &&
        !llvm::is_contained(libraryFolders, program.layer + folder.native()))
      libraryFolders.push_back(program.layer + folder.native());
    while (!fs::exists(folder)) folder = folder.parent_path();
    if (!isWithinAny(folder.native(), program.folders)) program.folders.push_back(folder);
  }
  if (!libraryFolders.empty()) {
    if (const std::string own = variable("LD_LIBRARY_PATH"); !own.empty())
      libraryFolders.push_back(own);
    program.environment["LD_LIBRARY_PATH"] = llvm::join(libraryFolders, ":");
  }
  built.units = unitsOf(workshop.trace(), program.layer);
  return built;
}

std::string cacheEntry(llvm::StringRef cache, const std::string& name) {
  for (const llvm::StringRef line : llvm::split(cache, '\n'))
    if (line.starts_with(name + ":")) return line.split('=').second.rtrim('\r').str();
  return {};
}

/// The repository that holds `folder`, as a build may reach anywhere in it; else `folder`.
std::string projectAround(const std::string& folder) {
  const fs::path home = folderNamedBy("HOME");
  for (fs::path above = folder; above != home && above != "/"; above = above.parent_path())
    if (std::error_code unreadable; fs::exists(above / ".git", unreadable)) return above;
  return folder;
}

} // namespace

Built follow(const CMakeRecipe& recipe, Workshop& workshop) {
  const fs::path given = fs::path(workshop.workingFolder()) / recipe.buildFolder;
  if (!fs::exists(given / "CMakeCache.txt"))
    throw std::runtime_error(
        recipe.buildFolder + " is not a CMake build folder, as it has no " +
        "CMakeCache.txt\nconfigure it with `cmake -B`, or use --build and --run");
  const std::string cache = readFile(given / "CMakeCache.txt");
  const std::string binary = cacheEntry(cache, "CMAKE_CACHEFILE_DIR");
  const std::string source = cacheEntry(cache, "CMAKE_HOME_DIRECTORY");
  if (std::error_code absent; !fs::equivalent(given, binary, absent) || !fs::is_directory(source))
    throw std::runtime_error(recipe.buildFolder + " was configured as " + binary + " for " +
                             source +
                             ", and has been moved since\nconfigure it again with `cmake --fresh`");

  workshop.prepareProbes(defaultCompiler());
  ProjectCopy copy(workshop.folder(), {binary, source}, !workshop.copiesOnWrite());
  const std::string copied = copy.root() + fs::canonical(binary).native();
  const std::string cmake = cacheEntry(cache, "CMAKE_COMMAND");
  Built built =
      buildInCopy(workshop, copy,
                  {.name = "building the target " + recipe.target,
                   .command = {fs::exists(cmake) ? cmake : "cmake", "--build", copied, "--target",
                               recipe.target, "--parallel", std::to_string(workshop.jobs())},
                   .directory = copied},
                  false);
  const std::string executable = executableOf(workshop.trace(), recipe.target);
  if (executable.empty() || !fs::exists(built.program.layer + executable))
    throw std::runtime_error("the target " + recipe.target + " made no executable\nname a target " +
                             "of add_executable, or use --build and --run");
  built.program.command = {executable};
  return built;
}

Built follow(const ShellRecipe& recipe, Workshop& workshop) {
  const std::string& working = workshop.workingFolder();
  std::vector<std::string> folders = {working, projectAround(working)};
  for (const fs::path file : workshop.instrumented())
    if (fs::exists(file) && !isWithinAny(file.native(), folders))
      folders.push_back(file.parent_path());
  // The shell's name for the working folder may go through a link.
  if (folderNamedBy("PWD") == working) folders.push_back(variable("PWD"));

  workshop.prepareProbes(defaultCompiler());
  ProjectCopy copy(workshop.folder(), folders, !workshop.copiesOnWrite());
  Built built = buildInCopy(workshop, copy,
                            {.name = "running `" + recipe.build + "`",
                             .command = {"/bin/sh", "-c", copy.relocated(recipe.build)},
                             .directory = copy.root() + working},
                            true);
  built.program.command = shellCommand(recipe.run);
  return built;
}

} // namespace leakproof::sandbox
