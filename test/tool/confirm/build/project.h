// A small program to build. It prints a word from each of its files, so its output shows which of
// them were instrumented.
#pragma once

#include "test/tool/confirm/run/machine.h"
#include "tool/confirm/build/build.h"

namespace leakproof::sandbox {

class Project : public Machine {
protected:
  /// Writes src/main.cpp, src/part.cpp and include/word.h, which the two reach by different paths.
  void putSources() {
    put("include/word.h", "#pragma once\ninline const char* word() { return \"plain\"; }\n");
    put("src/part.cpp", R"(#include "../include/word.h"
      #ifndef PROBE
      #define PROBE "unprobed"
      #endif
      const char* part() { return word(); }
      const char* probe() { return PROBE; })");
    put("src/main.cpp", mainText("\"original\""));
    probes = {
        .sources = {{project + "/src/main.cpp", mainText("PROBE")},
                    {project + "/include/word.h",
                     "#pragma once\ninline const char* word() { return \"instrumented\"; }\n"}},
        .probeHeader = "#define PROBE \"probed\"\nstatic int unusedByDesign;"};
  }

  static std::string mainText(const std::string& first) {
    return R"(#include "word.h"
      #include "../include/word.h"
      extern "C" int printf(const char*, ...);
      const char *part(), *probe();
      int main(int count, char** arguments) {
        printf("%s %s %s %s", )" +
           first + R"(, word(), part(), probe());
        if (count > 1) printf(" [%s] %s", arguments[1], __FILE__);
      })";
  }
  static constexpr const char* instrumentedOutput = "probed instrumented instrumented probed";

  llvm::Expected<Built> tryBuild(const Recipe& recipe) {
    return build(sandbox(), recipe, probes, buildOptions);
  }

  /// Expects the user's files to stay as they are.
  Built make(const Recipe& recipe) {
    sandbox();
    const auto before = snapshot();
    Built built = orThrow(tryBuild(recipe));
    EXPECT_TRUE(snapshot() == before);
    return built;
  }

  std::string outputOf(const Built& built, std::vector<std::string> arguments = {}) {
    const Outcome outcome =
        orThrow(sandbox().run(built.program, {.arguments = std::move(arguments)}));
    EXPECT_TRUE(succeeded(outcome));
    return outcome.outputTail;
  }

  /// Runs a command in the project as its user would.
  void asUser(const std::string& command) {
    setVariable("PROJECT", project);
    const std::string log = elsewhere + "/log";
    ASSERT_EQ(std::system(("cd \"$PROJECT\" && { " + command + "; } >" + log + " 2>&1").c_str()), 0)
        << readFile(log);
  }

  Instrumentation probes;
  BuildOptions buildOptions;
  const FilesRecipe files{.sources = {"src/main.cpp", "src/part.cpp"},
                          .flags = {"-Iinclude", "-Wall", "-Werror"}};
};

} // namespace leakproof::sandbox
