include(confirm/sandbox.cmake)
add_subdirectory(check)
