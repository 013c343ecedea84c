#include "tool/check/check.h"

#include "tool/check/gate.h"
#include "tool/check/input_options.h"
#include "tool/check/results.h"
#include "tool/check/text.h"
#include "tool/fix/options.h"
#include "tool/output/options.h"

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
  leakproof check --diff
  leakproof check --format sarif --output leakproof.sarif
  leakproof check --baseline .leakproof-baseline.json --exclude experiments
)";

} // namespace

int runCheck(const Arguments& arguments) {
  InputOptions inputs;
  GateOptions gate(arguments);
  output::OutputOptions outputs;
  FixOptions fixes;
  if (const std::optional<int> status = parseOptions(arguments, usage)) return *status;
  if (llvm::Error error = fixes.settle(outputs.isAskedFor())) return fail(std::move(error));
  if (llvm::Error error = outputs.settle(arguments)) return fail(std::move(error));
  if (llvm::Error error = gate.settle()) return outputs.fail("check", std::move(error));

  program::Request request = inputs.request(arguments);
  request.keepsFacts = false;
  request.preparesForEdits = true;
  // What is reported after a repair is what the repaired files still have.
  while (true) {
    llvm::Expected<program::Project> project = analyseInputs(request);
    if (!project) return outputs.fail("check", project.takeError());
    Results results = gatherResults(*project);
    if (llvm::Error error = gate.apply(request, *project, results))
      return outputs.fail("check", std::move(error));
    llvm::Expected<bool> hasChanged = fixes.apply(*project, results);
    if (!hasChanged) return outputs.fail("check", hasChanged.takeError());
    if (*hasChanged) continue;

    int status = exitCodeFor(results);
    if (!fixes.wantsDiff())
      status = outputs.write(
          output::makeReport("check", *project, results),
          [&](std::string_view, llvm::raw_ostream& out) { printFindings(results, out); });
    else
      fixes.printDiff(llvm::outs());
    llvm::outs().flush();
    fixes.printSummary(results, llvm::errs());
    printSummary(results, llvm::errs());
    return status;
  }
}

} // namespace leakproof::tool
