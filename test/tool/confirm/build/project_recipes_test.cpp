#include "test/tool/confirm/build/project.h"

namespace leakproof::sandbox {
namespace {

class SystemBuild : public Project {
protected:
  // Neither CMake nor make copes with more than this.
  SystemBuild() { project = home + "/my project"; }

  /// A makefile that knows of no header, generates one, and installs.
  void putMakefile() {
    putSources();
    put("src/part.cpp", "#include \"generated.h\"\n" + readFile(project + "/src/part.cpp"));
    put("generated.in", "\n");
    put("Makefile", "all: bin/train\n\tcp bin/train " + elsewhere + "/installed\n" +
                        "bin/train: obj/main.o obj/part.o\n\tmkdir -p bin && $(CXX) $^ -o $@\n"
                        "obj/%.o: src/%.cpp obj/generated.h\n"
                        "\t/usr/bin/g++ -Wall -Werror \"-I$(CURDIR)/include\" -Iobj -c $< -o $@\n"
                        "obj/generated.h: generated.in\n\tmkdir -p obj && cp $< $@\n");
  }

  void putCMakeLists() {
    putSources();
    put("src/part.cpp", "#include \"generated.h\"\n" + readFile(project + "/src/part.cpp"));
    put("generated.in", "\n");
    put("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
      project(demo CXX)
      add_custom_command(OUTPUT generated.h DEPENDS generated.in VERBATIM
        COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/generated.in generated.h)
      add_library(part SHARED src/part.cpp generated.h)
      target_include_directories(part PUBLIC include ${CMAKE_BINARY_DIR})
      add_executable(train src/main.cpp)
      set_target_properties(train PROPERTIES OUTPUT_NAME trainer RUNTIME_OUTPUT_DIRECTORY bin)
      target_precompile_headers(train PRIVATE include/word.h)
      target_link_libraries(train part)
      add_custom_command(TARGET train POST_BUILD VERBATIM
        COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:train> ${CMAKE_SOURCE_DIR}/installed
        COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:train> )" +
                              elsewhere + "/installed)\n");
  }

  const ShellRecipe makeRecipe{"make", "bin/train"};
  const CMakeRecipe cmakeRecipe{"build", "train"};
};

TEST_P(SystemBuild, MakeCompilesAgainWhatIsUpToDate) {
  putMakefile();
  asUser("make && touch -d tomorrow obj/*.o bin/train");
  EXPECT_EQ(outputOf(make(makeRecipe), {"a  'b'"}),
            instrumentedOutput + std::string(" [a  'b'] src/main.cpp"));
  const Built again = make(makeRecipe);
  EXPECT_TRUE(again.fromCache);
  EXPECT_EQ(outputOf(again), instrumentedOutput);

  put("generated.in", "#undef PROBE\n");
  EXPECT_EQ(outputOf(make(makeRecipe)), "probed instrumented instrumented unprobed");
}

TEST_P(SystemBuild, MakeTellsItsCompileCommands) {
  putMakefile();
  probes = {};
  const Built built = make(makeRecipe);
  EXPECT_EQ(outputOf(built), "original plain plain unprobed");
  ASSERT_EQ(built.units.size(), 2U);
  EXPECT_EQ(built.units[0].file, project + "/src/main.cpp");
  EXPECT_EQ(built.units[1].directory, project);
  // The generated header is not in the user's tree, yet the commands work there.
  EXPECT_EQ(outputOf(make(FilesRecipe{.units = built.units})), "original plain plain unprobed");
}

TEST_P(SystemBuild, AScriptMayUseAbsolutePaths) {
  putSources();
  const std::string quoted = "'" + project + "'";
  asUser("c++ -Iinclude src/*.cpp -o train");
  const Built built =
      make(ShellRecipe{"c++ -Iinclude " + quoted + "/src/*.cpp -o " + quoted + "/train",
                       "for i in 1; do " + quoted + "/train; done"});
  EXPECT_EQ(outputOf(built), instrumentedOutput);
}

TEST_P(SystemBuild, TheProjectMayBeTheHomeWithItsCache) {
  project = home;
  putMakefile();
  EXPECT_EQ(outputOf(make(makeRecipe)), instrumentedOutput);
}

TEST_P(SystemBuild, TheProjectMayLieBesideAnUncachedBuild) {
  project = temporary + "/project";
  buildOptions.useCache = false;
  putMakefile();
  asUser("make");
  EXPECT_EQ(outputOf(make(makeRecipe)), instrumentedOutput);
}

TEST_P(SystemBuild, MakeMayWorkAboveTheWorkingFolder) {
  putMakefile();
  asUser("make && mkdir .git results");
  project += "/results";
  EXPECT_EQ(outputOf(make(ShellRecipe{"make -C ..", "../bin/train"})), instrumentedOutput);
}

TEST_P(SystemBuild, AFailureIsExplained) {
  putMakefile();
  EXPECT_TRUE(contains(errorOf(tryBuild(ShellRecipe{"true", "bin/train"})), "compiled nothing"));
  EXPECT_TRUE(
      contains(errorOf(tryBuild(ShellRecipe{"make nope", "true"})), "does not know a target"));
  EXPECT_TRUE(contains(errorOf(tryBuild(ShellRecipe{"touch " + elsewhere + "/x", "true"})),
                       "kept from writing to " + elsewhere + "/x"));
  EXPECT_TRUE(contains(errorOf(tryBuild(cmakeRecipe)), "not a CMake build folder"));
  // Going on past the refused step must not hide a compiler's error.
  put("Makefile", "all:\n\ttouch " + elsewhere +
                      "/x\n\tc++ -Iinclude -c src/main.cpp\n\tc++ -c src/part.cpp\n");
  EXPECT_TRUE(contains(errorOf(tryBuild(makeRecipe)), "generated.h"));
}

TEST_P(SystemBuild, CMakeWithNinjaAndClangAfterTheUsersBuild) {
  putCMakeLists();
  asUser("cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=" LEAKPROOF_TEST_CLANG " && ninja -C build");
  // CMake will have to configure again, and the build's own checks would fail it.
  put("CMakeLists.txt", readFile(project + "/CMakeLists.txt") +
                            "set_target_properties(train PROPERTIES CXX_CLANG_TIDY \"" +
                            fs::path(LEAKPROOF_TEST_CLANG).replace_filename("clang-tidy").native() +
                            ";--checks=*;--warnings-as-errors=*\")\n");
  EXPECT_EQ(outputOf(make(cmakeRecipe), {"a"}),
            instrumentedOutput + (" [a] " + project + "/src/main.cpp"));
  EXPECT_TRUE(make(cmakeRecipe).fromCache);
  EXPECT_TRUE(contains(errorOf(tryBuild(CMakeRecipe{"build", "nope"})), "does not know a target"));
}

TEST_P(SystemBuild, CMakeWithMakeAndGccInAFolderOfItsOwn) {
  putCMakeLists();
  const std::string folder = elsewhere + "/build";
  asUser("cmake -B " + folder + " -G 'Unix Makefiles' -DCMAKE_CXX_COMPILER=g++");
  const Built built = make(CMakeRecipe{folder, "train"});
  EXPECT_EQ(outputOf(built), instrumentedOutput);
  EXPECT_EQ(built.units.size(), 2U);
}

TEST_P(SystemBuild, CMakeKeepsWhatItFetchedWhenItConfiguresAgain) {
  put("origin/value.h", "#define VALUE 0\n");
  put("main.cpp", "#include <value.h>\nint main() { return VALUE; }");
  put("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.24)
    project(demo CXX)
    include(FetchContent)
    FetchContent_Declare(value URL ${CMAKE_SOURCE_DIR}/value.tar)
    FetchContent_MakeAvailable(value)
    add_executable(train main.cpp)
    target_include_directories(train PRIVATE ${value_SOURCE_DIR}))");
  asUser(
      "tar cf value.tar origin && cmake -B build -G Ninja && rm value.tar && touch CMakeLists.txt");
  EXPECT_EQ(outputOf(make(cmakeRecipe)), "");
}

INSTANTIATE_TEST_SUITE_P(Under, SystemBuild,
                         testing::Values(Isolation::Bubblewrap, Isolation::Landlock),
                         isolationName);

} // namespace
} // namespace leakproof::sandbox
