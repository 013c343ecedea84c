// Builds the user's program with instrumented text in place of some of its files.
#pragma once

#include "tool/confirm/run/sandbox.h"

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace leakproof::sandbox {

/// How one translation unit is compiled, as in a compilation database.
struct UnitCommand {
  std::string directory;
  std::string file;
  /// The whole command line: the compiler first, and `file` among the rest.
  std::vector<std::string> arguments;
};

/// Source files, compiled in parallel and linked into one program. The compiler is $CXX, else the
/// one that `units` name, else c++. If the link fails, it is tried again with the libraries that
/// the included headers imply.
struct FilesRecipe {
  /// Compiled with `flags` alone. Relative paths start at the working folder.
  std::vector<std::string> sources;
  /// Units whose flags come from a database, or were worked out. `flags` are appended.
  std::vector<UnitCommand> units;
  /// Compiler and linker flags, mixed as on a compiler's command line.
  std::vector<std::string> flags;
};

/// An executable target of a configured CMake build folder, built before or not.
struct CMakeRecipe {
  std::string buildFolder;
  std::string target;
};

/// Shell commands, both started in the working folder. A job's arguments are appended to `run`.
struct ShellRecipe {
  std::string build;
  std::string run;
};

using Recipe = std::variant<FilesRecipe, CMakeRecipe, ShellRecipe>;

struct Instrumentation {
  /// The text that the compiler reads in place of each file, by absolute path; headers too. The
  /// file keeps its name, so `__FILE__` and relative includes work. It is an error if the build
  /// never compiles one of them.
  std::map<std::string, std::string> sources;
  /// Every C++ unit sees this first. Warnings are off, so the user's -Werror does no harm. Code
  /// generators that the build makes and runs get it too, and find `Job::input` empty.
  std::string probeHeader;
  /// The same for every C unit. With it, programs that a C compiler links get the support too.
  std::string probeHeaderForC;
  /// Added to every C++ compile.
  std::vector<std::string> compileFlags;
  /// If not empty, C++ that is compiled once, without the probe header or the user's flags, and
  /// added to every C++ link.
  std::string supportSource;
  /// Appended to every C++ link: flags such as -Wl,--wrap=time, or files by absolute path.
  std::vector<std::string> linkFlags;
  /// If not empty, C++ that is built into a shared library and put in `Program::preload`.
  std::string preloadSource;
  /// Compiles both of those, if the one that the recipe would choose has another C++ library than
  /// the program.
  std::vector<std::string> compiler;
};

struct BuildOptions {
  /// Compilers at once; zero means one per core.
  unsigned jobs = 0;
  /// Keep programs under $XDG_CACHE_HOME/leakproof/programs. A cache that cannot be written is
  /// not used.
  bool useCache = true;
  /// Past this many bytes, the programs that were used longest ago are dropped.
  std::uint64_t cacheSize = std::uint64_t{2} << 30;
  /// Told of each step, as "compiling main.cpp", by one thread at a time.
  std::function<void(llvm::StringRef)> progress;
};

struct Built {
  /// Ready for `Sandbox::run`.
  Program program;
  /// For a CMake or shell recipe, the C and C++ units that the build compiled, with the paths of
  /// the user's tree. Generated files are found in `program.layer`, so keep `program` while
  /// parsing.
  std::vector<UnitCommand> units;
  bool fromCache = false;
};

/// Builds inside `sandbox`; the user's sources and build folder stay as they are. The error of a
/// failed build holds the compiler's message, the cause and the remedy.
///
/// To learn the compile commands of a CMake or shell recipe before analysing it, build it with an
/// empty `Instrumentation` and read `Built::units`.
llvm::Expected<Built> build(Sandbox& sandbox, const Recipe& recipe,
                            const Instrumentation& instrumentation,
                            const BuildOptions& options = {});

} // namespace leakproof::sandbox
