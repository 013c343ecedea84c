add_executable(runtime_bench EXCLUDE_FROM_ALL timed.cpp)
leakproof_configure(runtime_bench)
target_link_libraries(runtime_bench PRIVATE leakproof::runtime)
set_target_properties(runtime_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
