target_sources(
  leakproof_check PRIVATE github.cpp gitlab.cpp identity.cpp json.cpp junit.cpp line_hash.cpp
                          messages.cpp options.cpp overwriting.cpp report.cpp sarif.cpp sources.cpp)
set_source_files_properties(json.cpp sarif.cpp TARGET_DIRECTORY leakproof_check PROPERTIES
                            COMPILE_DEFINITIONS LEAKPROOF_VERSION="${PROJECT_VERSION}")
