find_program(LEAKPROOF_PYTHON python3 REQUIRED HINTS /usr/bin)
set(versions ${LLVM_VERSION_MAJOR} ${LEAKPROOF_EXTRA_PLUGINS})
list(REMOVE_DUPLICATES versions)
list(JOIN versions "," versions)

function(programs_test name class includes)
  add_test(NAME programs_${name} COMMAND ${LEAKPROOF_PYTHON} -B -m unittest programs_test.${class}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(
    TEST programs_${name} PROPERTY ENVIRONMENT LEAKPROOF_BUILD=${PROJECT_BINARY_DIR}
                                   LEAKPROOF_TIDY_VERSIONS=${versions} LEAKPROOF_INCLUDES=${includes})
endfunction()

programs_test(check Check "")
programs_test(plugin Plugin "")
programs_test(rewritten Rewritten "")
if(LEAKPROOF_MLPACK_INCLUDE AND LEAKPROOF_LIGHTGBM_INCLUDE)
  set(folders ${LEAKPROOF_MLPACK_INCLUDE} ${LEAKPROOF_LIGHTGBM_INCLUDE})
  # The compiler's own folder must keep its place in the search order.
  list(REMOVE_ITEM folders /usr/include)
  list(JOIN folders ":" folders)
  programs_test(optional_libraries OptionalLibraries "${folders}")
else()
  leakproof_skip(programs_optional_libraries "mlpack or LightGBM was not found")
endif()
