# leakproof_embed(OUTPUT HEADER FUNCTION FILE ...) copies text files into a source file.
function(leakproof_embed output header function)
  set(script ${PROJECT_SOURCE_DIR}/checks/models/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUTPUT=${output} -DHEADER=${header}
            -DFUNCTION=${function} -P ${script}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
endfunction()

# The part of the engine that knows nothing of LLVM. It is built once, whatever loads it.
file(GLOB model_files CONFIGURE_DEPENDS models/*.yaml)
set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in_models.cpp)
leakproof_embed(${built_in} checks/models/built_in.h models::builtInModels ${model_files})

file(GLOB engine_sources CONFIGURE_DEPENDS fix/*.cpp flow/*.cpp flow/*/*.cpp rules/*.cpp)
leakproof_library(
  leakproof_engine
  SOURCES analysis.cpp ir/archive.cpp lower/idioms.cpp models/catalog.cpp models/effects.cpp
          ${built_in} ${engine_sources}
  LINKS fmt::fmt)
