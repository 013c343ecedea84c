add_subdirectory(program)
add_subdirectory(tidy)
