// The cache saves a build, and never gives an old program.
#include "test/tool/confirm/build/project.h"

#include <thread>

namespace leakproof::sandbox {
namespace {

class Cache : public Project {
protected:
  Cache() {
    put("second/value.h", "#define VALUE 1\n");
    put("main.cpp", "#include <value.h>\nextern \"C\" int printf(const char*, ...);\n"
                    "int main() { printf(\"%d\", VALUE); }");
  }

  /// The program's output, and whether it came from the cache.
  std::string confirm() {
    const Built built = make(recipe);
    return outputOf(built) + (built.fromCache ? " cached" : " built");
  }
  std::vector<std::string> entries() const {
    return childrenOf(home + "/.cache/leakproof/programs");
  }

  Recipe recipe = FilesRecipe{.sources = {"main.cpp"}, .flags = {"-Ifirst", "-Isecond"}};
};

TEST_P(Cache, GoesByContent) {
  EXPECT_EQ(confirm(), "1 built");
  EXPECT_EQ(confirm(), "1 cached");
  const std::string header = project + "/second/value.h";
  const auto written = fs::last_write_time(header);
  put(header, "#define VALUE 2\n");
  fs::last_write_time(header, written);
  EXPECT_EQ(confirm(), "2 built");
  put(header, "#define VALUE 1\n");
  EXPECT_EQ(confirm(), "1 cached");
}

TEST_P(Cache, NoticesAHeaderThatHidesAnother) {
  fs::create_directory(project + "/first");
  EXPECT_EQ(confirm(), "1 built");
  put("first/value.h", "#define VALUE 3\n");
  EXPECT_EQ(confirm(), "3 built");
}

TEST_P(Cache, NoticesFlagsProbesAndLibraries) {
  put("second/value.h", "int value();\n#define VALUE value()\n");
  const auto makeLibrary = [&](const std::string& value) {
    put("value.cpp", "int value() { return " + value + "; }");
    asUser("c++ -c value.cpp && ar rc libvalue.a value.o");
  };
  auto& flags = std::get<FilesRecipe>(recipe).flags;
  flags.insert(flags.end(), {"-L.", "-lvalue"});
  makeLibrary("4");
  EXPECT_EQ(confirm(), "4 built");
  makeLibrary("5");
  EXPECT_EQ(confirm(), "5 built");
  flags.emplace_back("-O1");
  EXPECT_EQ(confirm(), "5 built");
  probes.sources = {{project + "/second/value.h", "#define VALUE 6\n"}};
  EXPECT_EQ(confirm(), "6 built");
}

TEST_P(Cache, NoticesANewSourceButNotANewReport) {
  recipe = ShellRecipe{"c++ -Isecond *.cpp -o train", "./train"};
  EXPECT_EQ(confirm(), "1 built");
  put("report.json", "{}");
  EXPECT_EQ(confirm(), "1 cached");
  put("early.cpp", "extern \"C\" int putchar(int);\nint early = putchar('0');");
  EXPECT_EQ(confirm(), "01 built");
}

TEST_P(Cache, DoesNotKeepABuildWhoseSourceChangedMeanwhile) {
  buildOptions.progress = [&](llvm::StringRef step) {
    if (step == "linking") put("second/value.h", "#define VALUE 7\n");
  };
  EXPECT_EQ(outputOf(orThrow(tryBuild(recipe))), "1");
  buildOptions.progress = nullptr;
  EXPECT_EQ(confirm(), "7 built");
}

TEST_P(Cache, SurvivesTruncation) {
  EXPECT_EQ(confirm(), "1 built");
  for (const char* file : {"/program", "/manifest"}) {
    for (const std::string& entry : entries()) fs::resize_file(entry + file, 100);
    EXPECT_EQ(confirm(), "1 built");
  }
}

TEST_P(Cache, MayBeOffOrUnwritable) {
  buildOptions.useCache = false;
  EXPECT_EQ(confirm(), "1 built");
  EXPECT_FALSE(fs::exists(home + "/.cache"));
  buildOptions.useCache = true;
  setVariable("XDG_CACHE_HOME", project + "/main.cpp");
  EXPECT_EQ(confirm(), "1 built");
}

TEST_P(Cache, StaysUnderItsCapButKeepsWhatIsInUse) {
  buildOptions.cacheSize = 1;
  const Built inUse = make(recipe);
  for (const char* value : {"2", "3"}) {
    put("second/value.h", std::string("#define VALUE ") + value);
    make(recipe);
  }
  EXPECT_EQ(entries().size(), 2U);
  EXPECT_EQ(outputOf(inUse), "1");
}

TEST_P(Cache, ServesTwoRunsAtOnce) {
  sandbox();
  const auto run = [&] { EXPECT_EQ(outputOf(orThrow(tryBuild(recipe))), "1"); };
  {
    const std::jthread other(run);
    run();
  }
  EXPECT_EQ(confirm(), "1 cached");
}

INSTANTIATE_TEST_SUITE_P(Under, Cache, testing::Values(Isolation::Bubblewrap), isolationName);

} // namespace
} // namespace leakproof::sandbox
