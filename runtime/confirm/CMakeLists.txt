set(probe ${PROJECT_SOURCE_DIR}/runtime/probe)
file(GLOB probe_files CONFIGURE_DEPENDS ${probe}/*)
add_custom_command(
  OUTPUT probe_texts.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=probe_texts.cpp -P ${probe}/embed.cmake
  DEPENDS ${probe_files}
  VERBATIM)

leakproof_library(
  leakproof_trials
  SOURCES row_map.cpp scoring.cpp sequential.cpp tags.cpp trial.cpp probe_texts.cpp
  LINKS leakproof_runtime)

# The user's compiler builds these. Here they are only checked.
leakproof_library(leakproof_probe SOURCES ${probe}/for_c.cpp ${probe}/heap.cpp
                  ${probe}/input_files.cpp ${probe}/pins.cpp ${probe}/support.cpp)
