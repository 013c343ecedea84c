leakproof_test(facts_test SOURCES merge_test.cpp
               LINKS leakproof_engine leakproof_catalog leakproof_packed_models)
