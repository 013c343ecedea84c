#include "tool/command_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace leakproof::tool {
namespace {

void printHelp(std::string_view usage) {
  std::map<llvm::StringRef, const llvm::cl::Option*> options;
  std::size_t width = 0;
  for (const auto& entry : llvm::cl::getRegisteredOptions()) {
    if (entry.second->getOptionHiddenFlag() != llvm::cl::NotHidden) continue;
    options.emplace(entry.first(), entry.second);
    width = std::max(width, entry.second->getOptionWidth());
  }
  llvm::outs() << usage << "\nOptions:\n";
  for (const auto& [name, option] : options) option->printOptionInfo(width);
}

} // namespace

std::optional<int> parseOptions(const Arguments& arguments, std::string_view usage) {
  if (llvm::is_contained(arguments.words, "--help") || llvm::is_contained(arguments.words, "-h")) {
    printHelp(usage);
    return exitClean;
  }
  std::vector<const char*> words{arguments.command.c_str()};
  for (const std::string& word : arguments.words) words.push_back(word.c_str());
  if (llvm::cl::ParseCommandLineOptions(int(words.size()), words.data(), "", &llvm::errs()))
    return std::nullopt;
  return exitFailed;
}

int fail(std::string_view message) {
  llvm::errs() << "leakproof: error: " << message << "\n";
  return exitFailed;
}

int fail(llvm::Error error) { return fail(llvm::toString(std::move(error))); }

} // namespace leakproof::tool
