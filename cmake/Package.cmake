# Installs the library and the CMake package `leakproof`. Every path is relative to the prefix, so
# an installed tree can be moved.
include(CMakePackageConfigHelpers)

set(LEAKPROOF_INSTALL_CMAKEDIR ${CMAKE_INSTALL_LIBDIR}/cmake/leakproof
    CACHE STRING "Where the CMake package goes, relative to the prefix")

configure_package_config_file(
  ${CMAKE_CURRENT_LIST_DIR}/leakproofConfig.cmake.in ${CMAKE_CURRENT_BINARY_DIR}/leakproofConfig.cmake
  INSTALL_DESTINATION ${LEAKPROOF_INSTALL_CMAKEDIR})
write_basic_package_version_file(${CMAKE_CURRENT_BINARY_DIR}/leakproofConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)

install(TARGETS leakproof_runtime EXPORT leakproofTargets COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include/ TYPE INCLUDE COMPONENT runtime)
install(EXPORT leakproofTargets NAMESPACE leakproof:: DESTINATION ${LEAKPROOF_INSTALL_CMAKEDIR}
        COMPONENT runtime)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/leakproofConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/leakproofConfigVersion.cmake
        DESTINATION ${LEAKPROOF_INSTALL_CMAKEDIR} COMPONENT runtime)
