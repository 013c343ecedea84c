option(LEAKPROOF_FUZZ "Build the libFuzzer program (the preset 'address' does)" OFF)

leakproof_library(leakproof_fuzz_targets SOURCES targets.cpp LINKS leakproof_check leakproof_trials)
target_compile_options(leakproof_fuzz_targets PRIVATE -O0)

leakproof_test(fuzz_test SOURCES replay_test.cpp LINKS leakproof_fuzz_targets)
target_compile_definitions(fuzz_test PRIVATE LEAKPROOF_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# The entry point is always compiled, and linked where libFuzzer is asked for.
add_library(leakproof_fuzz_entry OBJECT entry.cpp)
leakproof_configure(leakproof_fuzz_entry)
if(LEAKPROOF_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE leakproof_fuzz_entry leakproof_fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
