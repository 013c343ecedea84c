# leakproof_sandbox builds and runs the user's program without harm. It finds its helpers, the
# warden, the shim and the pins, in ../libexec/leakproof from the running program.
find_library(LEAKPROOF_SECCOMP seccomp REQUIRED)
find_package(Threads REQUIRED)

block()
set(run ${CMAKE_CURRENT_LIST_DIR}/run)
set(build ${CMAKE_CURRENT_LIST_DIR}/build)

leakproof_library(leakproof_sandbox_shared SOURCES ${run}/orders.cpp ${run}/tree.cpp)

add_executable(
  leakproof-warden
  ${run}/warden/calls.cpp ${run}/warden/guard.cpp ${run}/warden/landlock.cpp ${run}/warden/main.cpp
  ${run}/warden/processes.cpp ${run}/warden/start.cpp ${run}/warden/watch.cpp)
target_link_libraries(leakproof-warden PRIVATE ${LEAKPROOF_SECCOMP})

add_library(leakproof-shim MODULE ${build}/shim/compiler.cpp ${build}/shim/files.cpp)
target_link_libraries(leakproof-shim PRIVATE ${CMAKE_DL_LIBS})
target_link_options(leakproof-shim PRIVATE LINKER:--version-script=${build}/shim/exports.map)

# For a program that leakproof does not build.
add_library(leakproof-pins MODULE ${PROJECT_SOURCE_DIR}/runtime/probe/pins.cpp)
target_link_libraries(leakproof-pins PRIVATE ${CMAKE_DL_LIBS})
target_link_options(leakproof-pins PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(leakproof-shim leakproof-pins PROPERTIES PREFIX "")

# The helpers carry their own C++ library: they start faster, and the shim must not bring one into
# a compiler that has another. For the same reason they carry no sanitizer.
foreach(helper leakproof-warden leakproof-shim leakproof-pins)
  leakproof_configure(${helper})
  target_link_libraries(${helper} PRIVATE leakproof_sandbox_shared)
  target_link_options(${helper} PRIVATE -static-libstdc++ -static-libgcc -fno-sanitize=all
                      LINKER:--gc-sections)
  set_target_properties(
    ${helper} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/leakproof
                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/leakproof)
  install(TARGETS ${helper} DESTINATION libexec/leakproof)
endforeach()
foreach(target leakproof_sandbox_shared leakproof-warden leakproof-shim leakproof-pins)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
endforeach()

leakproof_library(
  leakproof_sandbox
  SOURCES ${build}/build.cpp ${build}/cache.cpp ${build}/failure.cpp ${build}/files_recipe.cpp
          ${build}/libraries.cpp ${build}/manifest.cpp ${build}/project_copy.cpp
          ${build}/project_recipes.cpp ${build}/trace.cpp ${build}/units.cpp ${build}/workshop.cpp
          ${run}/copied_views.cpp ${run}/job.cpp ${run}/mounted_views.cpp ${run}/relocate.cpp
          ${run}/sandbox.cpp ${run}/scratch.cpp ${run}/session.cpp ${run}/system.cpp
          ${run}/working_copy.cpp
  LINKS leakproof_sandbox_shared leakproof_llvm Threads::Threads)
add_dependencies(leakproof_sandbox leakproof-warden leakproof-shim leakproof-pins)
endblock()
