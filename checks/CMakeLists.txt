include(engine.cmake)
