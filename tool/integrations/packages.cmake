# `cpack --config build/CPackConfig.cmake` writes a .deb and a tarball to build/packages.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME leakproof-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR "The leakproof project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION
    "A checker and clang-tidy plugin that flag leaks in source code, a harness that
confirms them on the running program, and a library for honest evaluation.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps can miss LLVM's libraries, which the program reaches through links. It cannot know
# of Clang's own headers, the standard library's, or the trials' sandbox.
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm${llvm}, libclang-cpp${llvm}, libclang-common-${llvm}-dev, g++, bubblewrap")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-tidy-${llvm}, libeigen3-dev, libfmt-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, pre-commit")
include(CPack)
