add_subdirectory(program)
add_subdirectory(tidy)
add_subdirectory(models)
add_subdirectory(programs)
