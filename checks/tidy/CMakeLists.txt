set(LEAKPROOF_EXTRA_PLUGINS "" CACHE STRING
    "Further major versions of LLVM to build the clang-tidy plugin for, such as 14;22")
set(LEAKPROOF_EXTRA_PLUGIN_FLAGS "" CACHE STRING "Compiler flags for those, such as -O0")

# The program finds the plugin by the same relative path when built and when installed.
function(leakproof_plugin target file)
  add_library(${target} MODULE ${ARGN})
  leakproof_configure(${target})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  # Its own symbols are then not looked for in the host, which is most of the time to load it.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/leakproof)
  install(TARGETS ${target} LIBRARY DESTINATION lib/leakproof)
endfunction()

leakproof_plugin(leakproof_tidy leakproof-tidy loader.cpp)

# None of these links LLVM: its symbols come from the clang-tidy that loads them.
set(module_sources accepted.cpp host.cpp module.cpp)
leakproof_plugin(leakproof_tidy_${LLVM_VERSION_MAJOR} checks-llvm${LLVM_VERSION_MAJOR}
                 ${module_sources})
target_link_libraries(leakproof_tidy_${LLVM_VERSION_MAJOR} PRIVATE leakproof_program)
add_dependencies(leakproof_tidy leakproof_tidy_${LLVM_VERSION_MAJOR})

foreach(library leakproof_lower leakproof_program)
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(sources ${library} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  list(APPEND module_sources ${sources})
endforeach()

find_package(nlohmann_json 3.9 REQUIRED)
foreach(version IN LISTS LEAKPROOF_EXTRA_PLUGINS)
  if(version EQUAL LLVM_VERSION_MAJOR)
    continue()
  endif()
  find_path(LEAKPROOF_LLVM_${version}_PREFIX include/clang-tidy/ClangTidyCheck.h REQUIRED
            HINTS /usr/lib/llvm-${version} NO_DEFAULT_PATH)
  set(prefix ${LEAKPROOF_LLVM_${version}_PREFIX})
  set(target leakproof_tidy_${version})
  leakproof_plugin(${target} checks-llvm${version} ${module_sources})
  target_include_directories(${target} SYSTEM PRIVATE ${prefix}/include)
  target_compile_definitions(${target} PRIVATE LEAKPROOF_CLANG="${prefix}/bin/clang")
  target_compile_options(${target} PRIVATE ${LEAKPROOF_EXTRA_PLUGIN_FLAGS})
  target_link_libraries(${target} PRIVATE leakproof_engine nlohmann_json::nlohmann_json)
  target_link_options(${target} PRIVATE $<TARGET_PROPERTY:leakproof_program,INTERFACE_LINK_OPTIONS>)
  # Linters read each file once, as it is built for the main version.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(leakproof_tidy ${target})
endforeach()
