leakproof_test(lineage_test SOURCES lattice_test.cpp lexicon_test.cpp
               LINKS leakproof_engine leakproof_catalog leakproof_packed_models)
