# leakproof_llvm_headers: LLVM's and Clang's headers alone. The plugin takes the symbols from the
# clang-tidy that loads it, so libraries depend on this and only programs link leakproof_llvm.
set(LEAKPROOF_LLVM_VERSION 19 CACHE STRING "The major version of LLVM to build against")
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${LEAKPROOF_LLVM_VERSION})
find_library(LEAKPROOF_CLANG_CPP clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)

add_library(leakproof_llvm_headers INTERFACE)
target_include_directories(leakproof_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

add_library(leakproof_llvm INTERFACE)
target_link_libraries(leakproof_llvm INTERFACE leakproof_llvm_headers ${LEAKPROOF_CLANG_CPP} LLVM)
