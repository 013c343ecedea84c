leakproof_test(lower_test SOURCES lower_test.cpp
               LINKS leakproof_workspace leakproof_program leakproof_llvm)
