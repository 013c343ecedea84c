leakproof_test(models_test SOURCES models_test.cpp
               LINKS leakproof_snippets leakproof_lower leakproof_llvm)
add_dependencies(models_test leakproof)
