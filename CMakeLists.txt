cmake_minimum_required(VERSION 3.25)
project(
  leakproof
  VERSION 0.1.0
  DESCRIPTION "Finds and confirms train/test leakage in C++ machine-learning code"
  LANGUAGES C CXX)

option(LEAKPROOF_BUILD_TOOL "Build the checks, the plugin and the program (needs LLVM)"
       ${PROJECT_IS_TOP_LEVEL})
option(LEAKPROOF_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LEAKPROOF_WERROR "Treat compiler warnings as errors" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/Targets.cmake)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

find_package(fmt REQUIRED)
add_subdirectory(runtime)

if(LEAKPROOF_BUILD_TOOL)
  include(cmake/Llvm.cmake)
  add_subdirectory(checks)
  add_subdirectory(tool)
endif()

if(LEAKPROOF_BUILD_TESTS)
  enable_testing()
  include(cmake/Optional.cmake)
  add_subdirectory(test)
endif()
