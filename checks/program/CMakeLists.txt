set(sources analyser.cpp background.cpp cache.cpp command.cpp database.cpp discovery.cpp
            frontend.cpp inputs.cpp instances.cpp limits.cpp linker.cpp lookup.cpp outline.cpp
            packed_unit.cpp paths.cpp preamble.cpp project.cpp reader.cpp repairs.cpp
            setup.cpp tree.cpp type_tables.cpp users.cpp watchdog.cpp workers.cpp)
set_source_files_properties(type_tables.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
leakproof_library(leakproof_program SOURCES ${sources} LINKS leakproof_lower)
# The cache tells one build from another by it.
target_link_options(leakproof_program INTERFACE LINKER:--build-id=sha1)
# The driver finds Clang's own headers from the path of its program, which need not exist.
target_compile_definitions(leakproof_program
                           PRIVATE LEAKPROOF_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
