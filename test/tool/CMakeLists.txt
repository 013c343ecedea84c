include(confirm/sandbox.cmake)
add_subdirectory(check)
add_subdirectory(integrations)
