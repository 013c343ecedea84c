leakproof_library(leakproof_snippets SOURCES examples.cpp LINKS leakproof_workspace)
target_compile_options(leakproof_snippets PRIVATE -O0)
target_compile_definitions(leakproof_snippets PUBLIC LEAKPROOF_DOCS="${PROJECT_SOURCE_DIR}/docs"
                           PRIVATE LEAKPROOF_CXX="${CMAKE_CXX_COMPILER}")

leakproof_test(fix_test SOURCES fix_test.cpp LINKS leakproof_snippets)
target_compile_definitions(fix_test PRIVATE LEAKPROOF_TIDY="clang-tidy-${LLVM_VERSION_MAJOR}")
add_dependencies(fix_test leakproof leakproof_tidy)
