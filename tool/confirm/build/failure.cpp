#include "tool/confirm/build/failure.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace leakproof::sandbox {
namespace {

constexpr std::size_t linesBeforeError = 6;
constexpr std::size_t linesShown = 40;
constexpr std::size_t lineWidth = 500;

struct Diagnosis {
  const char* pattern;
  const char* cause;
  const char* remedy;
};

constexpr Diagnosis diagnoses[] = {
    {"fatal error: .*(No such file or directory|file not found)", "a header was not found",
     "install the library that it belongs to, or name its folder with -I (after --, or in the "
     "build's own files)"},
    {"cannot find -l|unable to find library", "a library was not found",
     "install it, or name its folder with -L"},
    {"undefined (reference to|symbol:) .?main.?$", "the program has no main function",
     "name the source file that defines main as well"},
    {"undefined (reference|symbol)", "a symbol is not defined",
     "name all of the program's source files, and its libraries (after --, as in -- -lfoo)"},
    {"multiple definition of|duplicate symbol", "a symbol is defined twice",
     "name the source files of one program only, each once"},
    {"unknown target|No rule to make target|No targets specified",
     "the build does not know a target or file",
     "check the name, and the folder in which leakproof is started"},
    {"(: |command )not found$", "a command was not found", "install it, or add its folder to PATH"},
};

std::string excerpt(llvm::StringRef output) {
  llvm::SmallVector<llvm::StringRef> lines;
  output.split(lines, '\n', -1, false);
  const llvm::Regex isError("error:|undefined reference|\\*\\*\\*|FAILED");
  std::size_t first =
      llvm::find_if(lines, [&](llvm::StringRef line) { return isError.match(line); }) -
      lines.begin();
  first -= std::min(first, first == lines.size() ? linesShown : linesBeforeError);
  std::string text;
  for (const llvm::StringRef line : llvm::ArrayRef(lines).drop_front(first).take_front(linesShown))
    text += "  " + line.take_front(lineWidth).str() + "\n";
  return text;
}

} // namespace

std::string explainFailure(const std::string& step, const Outcome& outcome) {
  if (outcome.ending == Ending::Cancelled) return "the build was cancelled";
  const std::string output = outcome.outputTail + outcome.errorTail;
  const auto message = [&](const std::string& cause, const std::string& remedy) {
    return step + " failed: " + cause + "\n" + excerpt(output) + remedy;
  };
  for (const Diagnosis& diagnosis : diagnoses)
    if (llvm::Regex(diagnosis.pattern, llvm::Regex::Newline).match(output))
      return message(diagnosis.cause, diagnosis.remedy);
  if (outcome.deniedWrite)
    return message("it was kept from writing to " + *outcome.deniedWrite,
                   "the build runs in a copy of the project: leave out steps that install, and "
                   "write to relative paths");
  if (outcome.deniedNetwork)
    return message("it was kept off the network",
                   "build once without leakproof to fetch what it needs, or pass --allow-network");
  return message("it " + describe(outcome),
                 "make the program build with these flags and without leakproof; if it does "
                 "already, the probes are at fault: please report that, with this message");
}

} // namespace leakproof::sandbox
