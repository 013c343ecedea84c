set(sources cache.cpp command.cpp database.cpp discovery.cpp frontend.cpp inputs.cpp
            instances.cpp linker.cpp
            lookup.cpp outline.cpp paths.cpp preamble.cpp project.cpp reader.cpp repairs.cpp
            setup.cpp tree.cpp workers.cpp)
leakproof_library(leakproof_program SOURCES ${sources} LINKS leakproof_lower ${CMAKE_DL_LIBS})
# The driver finds Clang's own headers from the path of its program, which need not exist.
target_compile_definitions(leakproof_program
                           PRIVATE LEAKPROOF_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
