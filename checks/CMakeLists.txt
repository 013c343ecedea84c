include(engine.cmake)
include(lower.cmake)
add_subdirectory(program)
add_subdirectory(tidy)
