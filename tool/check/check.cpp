#include "tool/check/check.h"

#include "tool/check/input_options.h"
#include "tool/check/results.h"
#include "tool/check/text.h"

#include <llvm/Support/raw_ostream.h>

namespace leakproof::tool {
namespace {

constexpr std::string_view usage =
    R"(Usage: leakproof check [OPTION ...] [FILE|FOLDER ...] [-- COMPILER FLAGS]

Finds train/test leakage. Each file is analysed with the rest of its program. Without
files it checks the working folder. Without flags it uses the compilation database if
it finds one, and otherwise works out the include folders.

Examples:
  leakproof check
  leakproof check -p build src/train.cpp
  leakproof check train.cpp -- -std=c++20 -Iinclude -DFOLDS=5
)";

} // namespace

int runCheck(const Arguments& arguments) {
  InputOptions inputs;
  if (const std::optional<int> status = parseOptions(arguments, usage)) return *status;

  llvm::Expected<program::Project> project = analyseInputs(inputs.request(arguments));
  if (!project) return fail(project.takeError());
  const Results results = gatherResults(*project);
  printFindings(results, llvm::outs());
  llvm::outs().flush();
  printSummary(results, llvm::errs());
  return exitCodeFor(results);
}

} // namespace leakproof::tool
