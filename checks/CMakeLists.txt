include(engine.cmake)
include(lower.cmake)
