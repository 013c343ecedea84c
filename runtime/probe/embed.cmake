# Writes OUTPUT, the definitions of runtime/probe/texts.h. Each text must stand alone.
function(join result)
  set(all "")
  foreach(name IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(REGEX REPLACE "#pragma once|#include \"[^\"]*\"" "" text "${text}")
    string(APPEND all "${text}")
  endforeach()
  set(${result} "R\"probe(${all})probe\"" PARENT_SCOPE)
endfunction()

set(headers protocol.h cells.h probes.h hidden.h for_c.h)
join(header ${headers})
join(support ${headers} support.cpp for_c.cpp)
join(header_for_c for_c.h)
join(heap heap.cpp)
join(files input_files.cpp)
join(pins pins.cpp)
file(WRITE ${OUTPUT}
     "#include \"runtime/probe/texts.h\"\n"
     "const char* const leakproof::confirm::probeHeader = ${header};\n"
     "const char* const leakproof::confirm::probeSupport = ${support};\n"
     "const char* const leakproof::confirm::probeHeaderForC = ${header_for_c};\n"
     "const char* const leakproof::confirm::probeHeap = ${heap};\n"
     "const char* const leakproof::confirm::probeFiles = ${files};\n"
     "const char* const leakproof::confirm::probePins = ${pins};\n")
