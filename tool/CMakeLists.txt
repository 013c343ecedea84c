include(confirm/sandbox.cmake)
leakproof_library(leakproof_command_line SOURCES command_line.cpp LINKS leakproof_llvm)

# clang-tidy's own readers of .clang-tidy and NOLINT, so that both doors mean the same by them.
find_library(LEAKPROOF_CLANG_TIDY clangTidy REQUIRED HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
leakproof_library(
  leakproof_check
  SOURCES check/baseline.cpp check/check.cpp check/exclusions.cpp
          check/gate.cpp check/input_options.cpp check/results.cpp check/text.cpp
          check/tidy_config.cpp check/tidy_file.cpp fix/diff.cpp fix/options.cpp fix/replace.cpp
  LINKS leakproof_program leakproof_command_line ${LEAKPROOF_CLANG_TIDY} leakproof_llvm)
add_subdirectory(output)
add_subdirectory(explain)

add_executable(leakproof main.cpp)
leakproof_configure(leakproof)
target_compile_definitions(leakproof PRIVATE LEAKPROOF_VERSION="${PROJECT_VERSION}"
                                             LEAKPROOF_PLUGIN="../lib/leakproof/leakproof-tidy.so")
add_subdirectory(integrations)
target_link_libraries(leakproof PRIVATE leakproof_check leakproof_explain)
add_subdirectory(confirm)
target_link_libraries(leakproof PRIVATE leakproof_confirm)

