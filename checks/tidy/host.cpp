#include "checks/tidy/host.h"

#include "checks/program/database.h"
#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>

#include <fstream>

namespace leakproof::tidy {
namespace {

namespace cl = llvm::cl;
using namespace program;

// The options are those of tooling::CommonOptionsParser.
Flags listOption(llvm::StringRef name) {
  const auto* option = static_cast<cl::list<std::string>*>(cl::getRegisteredOptions().lookup(name));
  return option ? Flags(option->begin(), option->end()) : Flags();
}

std::string buildPath() {
  const auto* option = static_cast<cl::opt<std::string>*>(cl::getRegisteredOptions().lookup("p"));
  return option ? option->getValue() : "";
}

struct CommandLine {
  std::vector<std::string> files;
  std::optional<Flags> flags;
};

// What follows `--` never reaches the options.
const CommandLine& commandLine() {
  static const CommandLine given = [] {
    CommandLine line;
    std::ifstream words("/proc/self/cmdline");
    for (std::string word; std::getline(words, word, '\0');) {
      if (line.flags)
        line.flags->push_back(word);
      else if (word == "--")
        line.flags.emplace();
      else if (isSourceName(word))
        line.files.push_back(canonicalPath(joinPath(startingFolder(), word)));
    }
    return line;
  }();
  return given;
}

std::optional<std::string> databaseOfBuild() {
  for (const std::string& folder : foldersUpFrom(startingFolder()))
    if (isFile(joinPath(folder, "CMakeCache.txt"))) {
      const std::string path = joinPath(folder, "compile_commands.json");
      return isFile(path) ? std::optional(path) : std::nullopt;
    }
  return std::nullopt;
}

} // namespace

const std::string& startingFolder() {
  static const std::string folder = canonicalPath(".");
  return folder;
}

bool isBuildStep() {
  // CMake passes the compile command, or with -p only the compiler's kind.
  const std::optional<Flags>& flags = commandLine().flags;
  return (flags && llvm::is_contained(*flags, "-c")) ||
         llvm::any_of(listOption("extra-arg-before"),
                      [](const std::string& word) { return word.starts_with("--driver-mode="); });
}

Request requestFromHost() {
  Request request;
  request.flags = commandLine().flags;
  request.alongside = commandLine().files;
  if (const std::string path = buildPath(); !request.flags && !path.empty()) {
    const std::string folder = canonicalPath(joinPath(startingFolder(), path));
    request.buildPath = Database::find(folder, folder).value_or("");
  }
  // The step's own flags are those of one target, and the program's other units may have others.
  if (request.flags && isBuildStep())
    if (const std::optional<std::string> database = databaseOfBuild()) {
      request.buildPath = *database;
      request.flags.reset();
    }
  // Whatever runs clang-tidy on many files keeps the cores busy.
  request.jobs = 1;
  request.keepsFacts = false;
  return request;
}

void addHostArguments(CompileCommand& command) {
  addArguments(command, listOption("extra-arg-before"), listOption("extra-arg"));
}

} // namespace leakproof::tidy
