# The examples are built with the tests, which also run them.
find_file(LEAKPROOF_DIGITS digits.csv.gz REQUIRED
          HINTS /usr/lib/python3/dist-packages/sklearn/datasets/data
          DOC "scikit-learn's digits.csv.gz (on Debian: python3-sklearn)")
set(digits ${CMAKE_CURRENT_BINARY_DIR}/digits.csv)
execute_process(COMMAND gzip -dc ${LEAKPROOF_DIGITS} OUTPUT_FILE ${digits} COMMAND_ERROR_IS_FATAL ANY)

leakproof_library(leakproof_examples SOURCES data.cpp learners.cpp LINKS leakproof::runtime)
target_compile_definitions(leakproof_examples PUBLIC DIGITS_CSV="${digits}")

# As C++17, which is all that the library's headers ask of a user.
function(leakproof_example name)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE leakproof_examples ${ARGN})
  target_compile_options(example_${name} PRIVATE -O0 -Wall -Wextra -Wpedantic
                                                 $<$<BOOL:${LEAKPROOF_WERROR}>:-Werror>)
  set_target_properties(example_${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples OUTPUT_NAME ${name})
endfunction()

foreach(name luck paired wear leakage)
  leakproof_example(${name})
endforeach()
if(TARGET leakproof_mlpack)
  leakproof_example(mlpack_model leakproof_mlpack)
  # Debian's rapidjson, which mlpack includes, has an error in a template that nothing instantiates.
  target_compile_options(example_mlpack_model PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing>)
endif()
