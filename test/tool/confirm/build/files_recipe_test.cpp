#include "test/tool/confirm/build/project.h"

namespace leakproof::sandbox {
namespace {

using FilesBuild = Project;

TEST_P(FilesBuild, CompilesTheInstrumentedTextUnderItsOwnName) {
  putSources();
  for (const char* compiler : {"g++", LEAKPROOF_TEST_CLANG}) {
    setVariable("CXX", compiler);
    EXPECT_EQ(outputOf(make(files), {"a b"}),
              instrumentedOutput + std::string(" [a b] src/main.cpp"));
  }
}

TEST_P(FilesBuild, RunsOpenMp) {
  put("main.cpp", R"(extern "C" int printf(const char*, ...);
    int main() {
      int threads = 0;
      #pragma omp parallel num_threads(4) reduction(+ : threads)
      ++threads;
      printf("%d", threads);
    })");
  setVariable("CXX", "g++");
  EXPECT_EQ(outputOf(make(FilesRecipe{.sources = {"main.cpp"}, .flags = {"-fopenmp"}})), "4");
}

TEST_P(FilesBuild, LinksAndPreloadsWhatPinsTheClock) {
  put("main.cpp", R"(extern "C" { int printf(const char*, ...); long time(long*); int getpid(); }
    int main() { printf("%ld %d", time(0), getpid()); })");
  probes = {.supportSource = R"(extern "C" long __wrap_time(long*) { return 7; })",
            .linkFlags = {"-Wl,--wrap=time"},
            .preloadSource = R"(extern "C" int getpid() { return -8; })"};
  setVariable("XDG_CACHE_HOME", home + "/.cache/odd: name");
  EXPECT_EQ(outputOf(make(FilesRecipe{.sources = {"main.cpp"}})), "7 -8");
}

INSTANTIATE_TEST_SUITE_P(Under, FilesBuild,
                         testing::Values(Isolation::Bubblewrap, Isolation::Landlock,
                                         Isolation::None),
                         isolationName);

using FilesFlags = Project;

TEST_P(FilesFlags, ComeFromADatabase) {
  putSources();
  fs::create_directory(project + "/build");
  FilesRecipe recipe;
  for (const char* file : {"../src/main.cpp", "../src/part.cpp"})
    recipe.units.push_back({project + "/build",
                            file,
                            {"ccache", LEAKPROOF_TEST_CLANG, "-I../include", "-MD", "-MF", "unit.d",
                             "-o", "unit.o", "-c", file}});
  EXPECT_EQ(outputOf(make(recipe)), instrumentedOutput);
}

TEST_P(FilesFlags, ImplyLibraries) {
  put("vendor/include/svm.h", "int train();");
  put("vendor/svm.cpp", "int train() { return 0; }");
  put("vendor/include/opencv2/uninstalled.hpp", "");
  asUser("mkdir vendor/lib && c++ -c vendor/svm.cpp && ar rc vendor/lib/libsvm.a svm.o");
  put("main.cpp",
      "#include <svm.h>\n#include <opencv2/uninstalled.hpp>\nint main() { return train(); }");
  EXPECT_EQ(outputOf(make(FilesRecipe{.sources = {"main.cpp"}, .flags = {"-Ivendor/include"}})),
            "");
}

TEST_P(FilesFlags, DoNotLetAPrecompiledHeaderHideTheProbes) {
  putSources();
  asUser("g++ -x c++-header include/word.h");
  setVariable("CXX", "g++");
  EXPECT_EQ(outputOf(make(files)), instrumentedOutput);
}

TEST_P(FilesFlags, FailWithTheMessageTheCauseAndTheRemedy) {
  const auto errorFor = [&](const std::string& text, std::vector<std::string> flags = {}) {
    put("main.cpp", text);
    return errorOf(tryBuild(FilesRecipe{.sources = {"main.cpp"}, .flags = std::move(flags)}));
  };
  const std::string missing = errorFor("#include <absent.h>");
  for (const char* part :
       {"compiling main.cpp failed: a header was not found", "main.cpp:1:10", "-I"})
    EXPECT_TRUE(contains(missing, part));
  EXPECT_TRUE(contains(errorFor("int main() { return oops; }"), "oops"));
  EXPECT_TRUE(contains(errorFor("int f(); int main() { return f(); }"), "a symbol is not defined"));
  EXPECT_TRUE(contains(errorFor("int f();"), "no main function"));
  EXPECT_TRUE(contains(errorFor("int main() {}", {"-labsent"}), "a library was not found"));
  EXPECT_TRUE(
      contains(errorOf(tryBuild(FilesRecipe{.sources = {"absent.cpp"}})), "does not exist"));
  probes.sources = {{project + "/other.h", ""}};
  EXPECT_TRUE(contains(errorFor("int main() {}"), "never compiled " + project + "/other.h"));
  setVariable("CXX", "absent++");
  EXPECT_TRUE(contains(errorFor("int main() {}"), "cannot run absent++"));
  EXPECT_TRUE(childrenOf(home + "/.cache/leakproof/programs").empty());
}

INSTANTIATE_TEST_SUITE_P(Under, FilesFlags, testing::Values(Isolation::Bubblewrap), isolationName);

} // namespace
} // namespace leakproof::sandbox
