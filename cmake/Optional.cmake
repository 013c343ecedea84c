# Libraries that only tests and examples use, and that not every system has.
set(LEAKPROOF_DEPS ${PROJECT_SOURCE_DIR}/.deps/env CACHE PATH "A prefix with mlpack and LightGBM")
option(LEAKPROOF_NO_SKIPS "Fail instead of skipping a test whose library is missing" OFF)

# Registers a test that says why it did not run.
function(leakproof_skip name reason)
  if(LEAKPROOF_NO_SKIPS)
    message(FATAL_ERROR "${name} cannot run: ${reason}")
  endif()
  message(WARNING "${name} will be skipped: ${reason}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

find_path(LEAKPROOF_MLPACK_INCLUDE mlpack.hpp HINTS ENV MLPACK_INCLUDE ${LEAKPROOF_DEPS}/include)
find_path(LEAKPROOF_LIGHTGBM_INCLUDE LightGBM/c_api.h HINTS ${LEAKPROOF_MLPACK_INCLUDE}
                                                            ${LEAKPROOF_DEPS}/include)
find_library(LEAKPROOF_ARMADILLO armadillo)
if(LEAKPROOF_MLPACK_INCLUDE AND LEAKPROOF_ARMADILLO)
  add_library(leakproof_mlpack INTERFACE)
  target_include_directories(leakproof_mlpack SYSTEM INTERFACE ${LEAKPROOF_MLPACK_INCLUDE})
  target_link_libraries(leakproof_mlpack INTERFACE ${LEAKPROOF_ARMADILLO})
endif()

find_path(LEAKPROOF_TORCH_INCLUDE torch/torch.h PATHS /usr/include/torch/csrc/api/include
          NO_DEFAULT_PATH)
if(NOT LEAKPROOF_TORCH_INCLUDE)
  leakproof_skip(libtorch "libtorch was not found")
endif()
