#include "checks/tidy/host.h"

#include "checks/program/database.h"
#include "checks/program/paths.h"

#include <llvm/Support/CommandLine.h>

#include <fstream>

namespace leakproof::tidy {
namespace {

namespace cl = llvm::cl;
using namespace program;

const std::string& startingFolder() {
  static const std::string folder = canonicalPath(".");
  return folder;
}

// The options are those of tooling::CommonOptionsParser.
Flags listOption(llvm::StringRef name) {
  const auto* option = static_cast<cl::list<std::string>*>(cl::getRegisteredOptions().lookup(name));
  return option ? Flags(option->begin(), option->end()) : Flags();
}

std::string buildPath() {
  const auto* option = static_cast<cl::opt<std::string>*>(cl::getRegisteredOptions().lookup("p"));
  return option ? option->getValue() : "";
}

} // namespace

void noteStartingFolder() { startingFolder(); }

Request requestFromHost() {
  Request request;
  // What follows `--` never reaches the options.
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) {
    if (request.flags)
      request.flags->push_back(word);
    else if (word == "--")
      request.flags.emplace();
    else if (isSourceName(word))
      request.alongside.push_back(joinPath(startingFolder(), word));
  }
  if (const std::string path = buildPath(); !request.flags && !path.empty()) {
    const std::string folder = canonicalPath(joinPath(startingFolder(), path));
    request.buildPath = Database::find(folder, folder).value_or("");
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
