# Writes OUTPUT, the definition of builtInModels(), from FILES.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(APPEND entries "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"checks/models/built_in.h\"\n"
     "std::vector<leakproof::models::BuiltIn> leakproof::models::builtInModels() {\n"
     "return {\n${entries}};\n}\n")
