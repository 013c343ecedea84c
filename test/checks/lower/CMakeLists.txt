leakproof_test(lower_test SOURCES classes_test.cpp language_test.cpp lower_test.cpp
               LINKS leakproof_snippets leakproof_program leakproof_llvm)
target_compile_definitions(lower_test
                           PRIVATE LEAKPROOF_READ="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/read.cpp")
add_dependencies(lower_test leakproof)
