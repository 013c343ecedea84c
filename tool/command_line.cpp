#include "tool/command_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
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
  llvm::outs() << usage << (options.empty() ? "" : "\nOptions:\n");
  for (const auto& [name, option] : options) option->printOptionInfo(width);
}

bool isCompilerFlag(const std::string& word) {
  static const llvm::Regex flag(
      "^-([IDULlW].|O[0-3s]?$|std=|isystem|include|f[a-z]|march=|pthread)");
  return flag.match(word) &&
         !llvm::cl::getRegisteredOptions().count(llvm::StringRef(word).substr(1).split('=').first);
}

} // namespace

std::optional<int> parseOptions(const Arguments& arguments, std::string_view usage) {
  if (llvm::is_contained(arguments.words, "--help") || llvm::is_contained(arguments.words, "-h")) {
    printHelp(usage);
    return exitClean;
  }
  std::vector<const char*> words{arguments.command.c_str()};
  for (const std::string& word : arguments.words) words.push_back(word.c_str());
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  if (llvm::cl::ParseCommandLineOptions(int(words.size()), words.data(), "", &complaints))
    return std::nullopt;
  for (const std::string& word : arguments.words)
    if (isCompilerFlag(word) && llvm::StringRef(complaint).contains("'" + word + "'"))
      return fail("'" + word + "' is a compiler flag; put those last, after '--'");
  llvm::errs() << complaint;
  return exitFailed;
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string safe(text);
  const auto isControl = [&](unsigned char c) {
    return (c < ' ' || c == 0x7f) && !llvm::is_contained(kept, char(c));
  };
  std::ranges::replace_if(safe, isControl, '?');
  return safe;
}

int fail(std::string_view message) {
  llvm::errs() << "leakproof: error: " << printable(message, "\t\n") << "\n";
  return exitFailed;
}

int fail(llvm::Error error) { return fail(llvm::toString(std::move(error))); }

} // namespace leakproof::tool
