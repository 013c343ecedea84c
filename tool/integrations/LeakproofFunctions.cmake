# CTest tests that look for train/test leakage. Both have the label `leakproof`.
#
#   leakproof_check(TARGET [NAME test] [OPTIONS option ...])
#   leakproof_confirm(TARGET [NAME test] [ARGS argument ...] [WORKING_DIRECTORY folder]
#                     [OPTIONS option ...])
#
# OPTIONS go to leakproof, and ARGS to the target's program.
cmake_policy(VERSION 3.20...3.25)
if(NOT TARGET leakproof::leakproof)
  include("${CMAKE_CURRENT_LIST_DIR}/leakproofProgram.cmake")
endif()

function(leakproof_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME OPTIONS)
  _leakproof_prepare(check ${target})
  set_property(GLOBAL APPEND PROPERTY _leakproof_checked ${target})
  get_target_property(folder ${target} SOURCE_DIR)
  set(sources "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},_leakproof_sources>>")
  add_test(NAME ${arg_NAME}
           COMMAND leakproof::leakproof check -p "${CMAKE_BINARY_DIR}" ${arg_OPTIONS}
                   "$<FILTER:${sources},INCLUDE,\\.(c|C|cc|cp|cpp|cxx|cu|cppm|ixx|c\\+\\+)$>"
           WORKING_DIRECTORY "${folder}" COMMAND_EXPAND_LISTS)
  set_tests_properties(${arg_NAME} PROPERTIES LABELS leakproof)
endfunction()

function(leakproof_confirm target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;WORKING_DIRECTORY" "ARGS;OPTIONS")
  _leakproof_prepare(confirm ${target})
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "leakproof_confirm: '${target}' cannot be run; name an executable target")
  endif()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  set(arguments "")
  foreach(argument IN LISTS arg_ARGS)
    string(REPLACE ";" "$<SEMICOLON>" argument "${argument}")
    list(APPEND arguments "--arg=${argument}")
  endforeach()
  add_test(NAME ${arg_NAME}
           COMMAND leakproof::leakproof confirm -p "${CMAKE_BINARY_DIR}" --target ${target}
                   ${arguments} ${arg_OPTIONS}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  set_tests_properties(${arg_NAME} PROPERTIES LABELS leakproof)
endfunction()

# Checks the caller's arguments and gives the test its default name.
function(_leakproof_prepare command target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "leakproof_${command}: '${target}' is no target; define it first")
  endif()
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "leakproof_${command}: unknown arguments '${arg_UNPARSED_ARGUMENTS}'; "
                        "leakproof's own go after OPTIONS")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME leakproof_${command}_${target} PARENT_SCOPE)
  endif()
  # The target may yet get more sources and libraries.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" GET_CALL leakproof_finish known)
  if(NOT known)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" ID leakproof_finish CALL _leakproof_finish)
  endif()
endfunction()

function(_leakproof_finish)
  # Without this, CTest finds no test and passes.
  if(NOT CMAKE_TESTING_ENABLED)
    message(WARNING "leakproof's tests will not run until the top CMakeLists.txt calls "
                    "enable_testing()")
  endif()
  _leakproof_export_commands("${CMAKE_SOURCE_DIR}")
  get_property(targets GLOBAL PROPERTY _leakproof_checked)
  foreach(target IN LISTS targets)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    # A generated source may not exist yet, and is found through the database once it does.
    set(written "")
    foreach(source IN LISTS sources)
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${folder}")
      if(EXISTS "${path}" OR source MATCHES "\\$<|>")
        list(APPEND written "${source}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY _leakproof_sources "${written}")
  endforeach()
endfunction()

# A program is read with its libraries, so the database must hold every target's flags.
function(_leakproof_export_commands folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _leakproof_export_commands("${child}")
  endforeach()
endfunction()
