// Runs before each program's main. In a compiler, it runs that compiler with the probes' flags.
#include "tool/confirm/build/shim/shim.h"
#include "tool/confirm/run/descriptor.h"
#include "tool/confirm/run/fields.h"
#include "tool/confirm/run/orders.h"
#include "tool/confirm/run/tree.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>

#include <algorithm>

namespace leakproof::sandbox {
namespace {

using Command = std::vector<std::string>;

/// "x86_64-linux-gnu-g++" for /usr/bin/x86_64-linux-gnu-g++-12.
std::string toolName(const fs::path& executable) {
  std::string name = executable.filename();
  for (const std::string_view threads : {"-posix", "-win32"})
    if (name.ends_with(threads)) name.resize(name.size() - threads.size());
  name.erase(name.find_last_not_of("0123456789.-") + 1);
  return name;
}

bool isCompiler(std::string_view name) {
  return isOneOf(name.substr(name.rfind('-') + 1),
                 {"gcc", "g++", "cc", "c++", "clang", "clang++", "icx", "icpx"});
}

/// A build that runs leakproof's own checks would stop at the very leak that is being confirmed.
bool isLinting(std::string_view name, std::string_view firstArgument) {
  if (name == "leakproof") return firstArgument == "check";
  return isOneOf(name, {"clang-tidy", "cppcheck", "include-what-you-use"}) &&
         firstArgument != "--version";
}

bool links(const Command& command) {
  const auto isInput = [](const std::string& argument) {
    return isSource(argument) || argument.starts_with('@') ||
           isOneOf(extensionOf(argument), {".o", ".obj", ".a"});
  };
  return std::ranges::none_of(command, stopsBeforeLink) && std::ranges::any_of(command, isInput);
}

bool isCpp(const Command& command) {
  return toolName(command[0]).ends_with("++") || toolName(command[0]) == "icpx" ||
         std::ranges::count(command, "-lstdc++") > 0;
}

Command withProbes(Command command) {
  const std::string flags =
      readToEnd(Descriptor(open((shim->workshop + flagsFile).c_str(), O_RDONLY)).get());
  FieldReader reader(flags);
  const Command compileFlags = reader.list();
  const Command forCpp = reader.list(), forC = reader.list();
  const Command& linkFlags = isCpp(command) ? forCpp : forC;

  // A precompiled header holds the uninstrumented text. CMake names the header itself as well.
  const Command precompiled = {"-Xclang", "-include-pch", "-Xclang"};
  if (const auto at = std::ranges::search(command, precompiled); at.end() != command.end())
    command.erase(at.begin(), at.end() + 1);
  if (links(command)) command.insert(command.end(), linkFlags.begin(), linkFlags.end());
  command.insert(command.begin() + 1, compileFlags.begin(), compileFlags.end());
  return command;
}

[[noreturn]] void runCompiler(const fs::path& executable, Command command) {
  setenv(inCompilerVariable, "1", 1);
  pid_t compiler = 0;
  int status = 0;
  const bool ran = posix_spawn(&compiler, executable.c_str(), nullptr, nullptr,
                               nullTerminated(withProbes(command)).data(), environ) == 0 &&
                   TEMP_FAILURE_RETRY(waitpid(compiler, &status, 0)) == compiler;
  const int code = ran && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
  command.insert(command.begin(), fs::current_path());
  shim->note(code == 0 ? Event::Compiled : Event::Failed, command);
  _exit(code);
}

// glibc gives constructors the arguments of main.
__attribute__((constructor)) void enterBuild(int count, char** arguments) {
  const char* workshop = getenv(workshopVariable);
  if (!workshop) return;
  shim = new Shim{workshop, getenv(inCompilerVariable) != nullptr};

  // The name that was run counts as well: a link such as c++ may be pointed at another compiler.
  const fs::path executable = fs::read_symlink("/proc/self/exe");
  shim->note(Event::Stat,
             {executable, fs::absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)))});
  const std::string name = toolName(executable);
  if (count < 2) return;
  const std::string_view first = arguments[1];
  if (isLinting(name, first)) _exit(EXIT_SUCCESS);
  if (!shim->inCompiler && isCompiler(name) && !first.starts_with("-cc1"))
    runCompiler(executable, Command(arguments, arguments + count));
}

} // namespace
} // namespace leakproof::sandbox
