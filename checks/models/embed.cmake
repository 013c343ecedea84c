# Writes OUTPUT, which defines FUNCTION of HEADER to give the name and text of each of FILES.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"${HEADER}\"\n"
     "std::vector<leakproof::models::BuiltIn> leakproof::${FUNCTION}() {\n"
     "return {\n${entries}};\n}\n")
