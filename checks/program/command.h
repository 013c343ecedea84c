// How a file is compiled, and the part of that which matters to a parser.
#pragma once

#include <string>
#include <vector>

namespace leakproof::program {

using Flags = std::vector<std::string>;

struct CompileCommand {
  std::string directory;
  /// Canonical.
  std::string file;
  /// The whole command line, the compiler first.
  std::vector<std::string> arguments;
  /// The CMake or Meson target that the object belongs to, where the command shows it.
  std::string target;
  /// The build itself gives this command: it is neither borrowed from another file nor made up.
  bool fromBuild = false;
  /// Nobody gave any flags, so even the language standard is a guess.
  bool guessed = false;
};

/// Puts `before` just after the compiler, and `after` behind the other flags.
void addArguments(CompileCommand& command, const Flags& before, const Flags& after);

/// Among a unit's parser flags, it marks the unit as CUDA.
inline constexpr const char* cudaFlag = "-D__CUDACC__";

/// The flags that change what the source means, each as one word and with absolute paths, such as
/// `-I/a`, `-include/a/b.h` and `-xc++`. The rest is dropped, so that flags which only GCC knows,
/// outputs, plugins and the build's own precompiled headers do no harm. A file of options that
/// cannot be read stays as `@PATH`, and the unit must then not be parsed.
Flags parserFlags(const CompileCommand& command);

} // namespace leakproof::program
