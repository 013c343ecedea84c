leakproof_test(check_test SOURCES check_test.cpp LINKS leakproof_workspace)
add_dependencies(check_test leakproof)
