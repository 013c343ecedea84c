#include "checks/program/paths.h"
#include "checks/program/watchdog.h"
#include "tool/check/check.h"
#include "tool/command_line.h"
#include "tool/confirm/confirm.h"
#include "tool/explain/commands.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/format.h>

#include <malloc.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace leakproof::tool {
namespace {

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*run)(const Arguments&);
  /// It prints nothing before all is read, and a second run does no harm.
  bool mayRestart = false;
};

constexpr std::array subcommands{
    Subcommand{"check", "Find train/test leakage in source code", runCheck, true},
    Subcommand{"explain", "Show each pipeline as it was understood", runExplain, true},
    Subcommand{"rules", "List the checks, or print the page of one", runRules},
    Subcommand{"confirm", "Prove or refute each finding on the running program", runConfirm},
    Subcommand{"merge", "Join the shards of a run of confirm", runMerge},
};

std::string usage() {
  std::string text = "leakproof finds train/test leakage in C++ machine-learning code.\n\n"
                     "Usage: leakproof COMMAND [OPTION ...] [FILE ...] [-- COMPILER FLAGS]\n\n"
                     "Commands:\n";
  for (const Subcommand& subcommand : subcommands)
    text += fmt::format("  {:<16}{}\n", subcommand.name, subcommand.summary);
  return text + R"help(
Options:
  --print-plugin  Print the path to give to clang-tidy -load
  --version       Print the version
  --help          Print this help; after a command, that command's

Examples:
  leakproof check
  leakproof check train.cpp -- -std=c++20 -Iinclude
  leakproof confirm train.cpp -- -O2 -larmadillo
  clang-tidy-19 -load "$(leakproof --print-plugin)" -checks='leakproof-*' -p build train.cpp

Exit status: 0 when clean, 1 for a finding, 2 when the job could not be done.
)help";
}

int print(std::string_view text) {
  llvm::outs() << text;
  return exitClean;
}

int printPlugin() {
  using namespace program;
  const std::string path =
      canonicalPath(joinPath(folderOf(canonicalPath("/proc/self/exe")), LEAKPROOF_PLUGIN));
  if (!isFile(path)) return fail("the plugin is not at " + path + "; build or install it again");
  return print(path + "\n");
}

/// LLVM's handler would run on the stack that has just overflowed.
void recoverFromCrashes() {
  llvm::CrashRecoveryContext::Enable();
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
}

int run(std::vector<std::string> words) {
  if (words.size() > 1 && words.front() == "help") words = {words[1], "--help"};
  if (words.empty()) {
    llvm::errs() << usage();
    return exitFailed;
  }
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help") return print(usage());
  if (first == "--version")
    return print("leakproof " LEAKPROOF_VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
  if (first == "--print-plugin") return printPlugin();
  const auto* subcommand = std::ranges::find(subcommands, first, &Subcommand::name);
  if (subcommand == subcommands.end())
    return fail(program::isFile(first) || program::isFolder(first)
                    ? fmt::format("no command is given; try 'leakproof check {}'", first)
                    : fmt::format("unknown {} '{}'; 'leakproof --help' lists them",
                                  first.starts_with('-') ? "option" : "command", first));

  // Clang crashes without one.
  if (llvm::SmallString<256> folder; llvm::sys::fs::current_path(folder))
    return fail("the working folder is gone; change to one that exists");

  if (subcommand->mayRestart) {
    std::vector<std::string> again{"leakproof"};
    again.insert(again.end(), words.begin(), words.end());
    program::restartWith(std::move(again));
  }
  const auto dashes = std::ranges::find(words, "--");
  Arguments arguments{"leakproof " + first, {words.begin() + 1, dashes}};
  if (dashes != words.end()) arguments.flags.emplace(dashes + 1, words.end());
  // LLVM registers thousands of options of its own, some only once they are first asked for.
  llvm::cl::getRegisteredOptions();
  llvm::cl::ResetCommandLineParser();
  return subcommand->run(arguments);
}

} // namespace
} // namespace leakproof::tool

int main(int count, char** words) {
  using namespace leakproof::tool;
  // Clang's memory grows fast. Taking it from the system in large steps saves a tenth of the time.
  mallopt(M_TOP_PAD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  recoverFromCrashes();
  const int status = run({words + 1, words + count});
  llvm::outs().flush();
  if (!llvm::outs().has_error()) return status;
  const std::string cause = llvm::outs().error().message();
  llvm::outs().clear_error();
  return fail("cannot write to standard output: " + cause);
}
