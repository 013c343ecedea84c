include(confirm/sandbox.cmake)
