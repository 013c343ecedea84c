file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
leakproof_embed(${CMAKE_CURRENT_BINARY_DIR}/pages.cpp tool/explain/pages.h tool::checkPages ${pages})
leakproof_library(
  leakproof_explain
  SOURCES explain.cpp rules.cpp ${CMAKE_CURRENT_BINARY_DIR}/pages.cpp
  LINKS leakproof_check)
