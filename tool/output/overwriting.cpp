#include "tool/output/overwriting.h"

#include "checks/program/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace leakproof::tool::output {
namespace {

/// How a format starts, and what it holds further on.
struct Signature {
  llvm::StringLiteral start;
  llvm::StringLiteral inside;
};

constexpr Signature signatures[] = {
    {"{\n", "\n  \"leakproof\": \""},
    {"{\n  \"$schema\"", "\"name\": \"leakproof\""},
    {"[\n", "\"check_name\": \"leakproof-"},
    {"::", "title=leakproof"},
    {"<?xml", "<testsuites name=\"leakproof "},
    {"<!DOCTYPE html>", "<title>leakproof "},
    {"# leakproof confirm\n", ""},
    {"leakproof: error: ", ""},
};

bool isReport(llvm::StringRef text) {
  // The text format starts with a finding, or with the table of `confirm`.
  static const llvm::Regex inWords(
      "^([^\n]*: (warning|error): [^\n]* \\[leakproof-[^\n]*]\n| *scored at +metric)");
  constexpr std::size_t longestLine = 8192;
  return text == "[]\n" || inWords.match(text.take_front(longestLine)) ||
         llvm::any_of(signatures, [&](const Signature& each) {
           return text.starts_with(each.start) && text.contains(each.inside);
         });
}

bool isSameFile(llvm::StringRef first, const std::string& second) {
  return !first.empty() && (program::canonicalPath(first) == program::canonicalPath(second) ||
                            llvm::sys::fs::equivalent(first, second));
}

} // namespace

bool isInput(const std::string& file, const Arguments& arguments) {
  static constexpr std::array<std::string_view, 5> found{"compile_commands.json",
                                                         "compile_flags.txt", "CMakeLists.txt",
                                                         ".clang-tidy", ".leakproof-models.yaml"};
  const std::string path = program::canonicalPath(file);
  for (const std::string& name : {file, path})
    if (program::isSourceName(name) || program::isHeaderName(name) ||
        llvm::is_contained(found, program::nameOf(name)))
      return true;
  // A report may be called what a setting is, as in `--format json --output json`.
  const auto takesNoFile = [](llvm::StringRef option) {
    return option.starts_with('-') &&
           llvm::is_contained({"output", "format", "target", "exclude"}, option.ltrim('-'));
  };
  std::vector<std::string> words = arguments.words;
  llvm::append_range(words, arguments.flags.value_or(std::vector<std::string>()));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const llvm::StringRef word = words[i];
    const auto [option, value] = word.split('=');
    if (takesNoFile(option))
      i += option == word;
    else if (!program::isFolder(file) &&
             (isSameFile(word.ltrim('@'), file) || isSameFile(value, file)))
      return true;
  }
  return false;
}

bool holdsOtherThanReport(const std::string& file) {
  // Standard output may be a file by way of /dev/stdout.
  if (!program::isFile(file) || file.starts_with("/dev/std") || file.starts_with("/dev/fd/"))
    return false;
  const auto text = llvm::MemoryBuffer::getFile(file, false, /*RequiresNullTerminator=*/false);
  return !text || ((*text)->getBufferSize() > 0 && !isReport((*text)->getBuffer()));
}

bool isNamedAsReport(const std::string& file, bool runsProgram) {
  const std::string extension = llvm::sys::path::extension(program::canonicalPath(file)).lower();
  return llvm::is_contained({".sarif", ".html", ".md"}, extension) ||
         (!runsProgram && llvm::is_contained({".json", ".xml", ".log"}, extension));
}

} // namespace leakproof::tool::output
