# The part of the engine that knows nothing of LLVM. It is built once, whatever loads it.
leakproof_library(leakproof_engine SOURCES ir/archive.cpp LINKS fmt::fmt)
