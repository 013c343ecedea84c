# The part of the engine that knows nothing of LLVM. It is built once, whatever loads it.
file(GLOB model_files CONFIGURE_DEPENDS models/*.yaml)
set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in_models.cpp)
add_custom_command(
  OUTPUT ${built_in}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${model_files}" -DOUTPUT=${built_in} -P
          ${CMAKE_CURRENT_LIST_DIR}/models/embed.cmake
  DEPENDS ${model_files} models/embed.cmake
  VERBATIM)

file(GLOB engine_sources CONFIGURE_DEPENDS flow/*.cpp flow/*/*.cpp rules/*.cpp)
leakproof_library(
  leakproof_engine
  SOURCES analysis.cpp ir/archive.cpp lower/idioms.cpp models/catalog.cpp models/effects.cpp
          ${built_in} ${engine_sources}
  LINKS fmt::fmt)
