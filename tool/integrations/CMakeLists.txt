# Installs the program with its manual page, completion and CMake functions, and packages it.
add_executable(leakproof::leakproof ALIAS leakproof)
include(LeakproofFunctions.cmake)

# A search path that CMake is to rewrite on installing ends in an empty entry, which would have the
# built program load libraries from the folder that it checks.
set_target_properties(leakproof PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

# The program finds its helpers from its own place, so `bin` is fixed as `lib` and `libexec` are.
# It has an export of its own, since the library can be installed without it.
install(TARGETS leakproof EXPORT leakproofProgram RUNTIME DESTINATION bin)
install(EXPORT leakproofProgram NAMESPACE leakproof:: DESTINATION ${LEAKPROOF_INSTALL_CMAKEDIR})
install(FILES LeakproofFunctions.cmake DESTINATION ${LEAKPROOF_INSTALL_CMAKEDIR})

set(page ${CMAKE_CURRENT_BINARY_DIR}/leakproof.1)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:leakproof> -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.cmake
  DEPENDS leakproof manual_page.cmake leakproof.1.in
  VERBATIM)
add_custom_target(leakproof_manual_page ALL DEPENDS ${page})
install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME leakproof
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/leakproof)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${documents} USE_SOURCE_PERMISSIONS)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  include(packages.cmake)
endif()
