#include "checks/analysis.h"
#include "tool/explain/commands.h"
#include "tool/explain/pages.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/core.h>

namespace leakproof::tool {
namespace {

constexpr std::string_view usage = R"(Usage: leakproof rules [NAME]

Lists the checks, or prints the page of one: what it flags, why that matters, how to
repair it, and where it is blind.

Examples:
  leakproof rules
  leakproof rules fit-before-split
)";

} // namespace

int runRules(const Arguments& arguments) {
  llvm::cl::opt<std::string> wanted{llvm::cl::Positional, llvm::cl::desc("[NAME]")};
  if (const std::optional<int> status = parseOptions(arguments, usage)) return *status;
  if (wanted.empty()) {
    for (const Check& check : allChecks())
      llvm::outs() << fmt::format("leakproof-{:<23}{}\n", check.name, check.summary);
    return exitClean;
  }
  llvm::StringRef name = wanted;
  name.consume_front("leakproof-");
  for (const models::BuiltIn& page : checkPages()) {
    if (page.name != name.str() + ".md") continue;
    llvm::outs() << page.text;
    return exitClean;
  }
  return fail("there is no check '" + wanted + "'; 'leakproof rules' lists them");
}

} // namespace leakproof::tool
