find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
# Header-only and private: needed to build the library, not to use an installed one.
find_package(nlohmann_json 3.9 REQUIRED)
find_path(LEAKPROOF_MUSTACHE_INCLUDE kainjow/mustache.hpp REQUIRED)

leakproof_library(
  leakproof_runtime
  SOURCES
    core/input.cpp
    core/parallel.cpp
    core/statistics.cpp
    core/views.cpp
    guards/giveaways.cpp
    guards/influence.cpp
    guards/luck.cpp
    guards/majority.cpp
    guards/near_duplicates.cpp
    guards/paired.cpp
    guards/permutation.cpp
    guards/sealed.cpp
    guards/shuffled_labels.cpp
    guards/wear.cpp
    metrics/classification.cpp
    metrics/outcomes.cpp
    metrics/probability.cpp
    metrics/regression.cpp
    report/blocks.cpp
    report/describe_guards.cpp
    report/describe_leaks.cpp
    report/describe_scores.cpp
    report/document.cpp
    report/html.cpp
    report/json.cpp
    report/markdown.cpp
    report/results_note.cpp
    report/text.cpp
    selection/cross_validation.cpp
    selection/fitting.cpp
    selection/model.cpp
    selection/scoring.cpp
    selection/splits.cpp
    selection/usable_rows.cpp
  LINKS Eigen3::Eigen fmt::fmt Threads::Threads)
add_library(leakproof::runtime ALIAS leakproof_runtime)
target_link_libraries(leakproof_runtime PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(leakproof_runtime SYSTEM PRIVATE ${LEAKPROOF_MUSTACHE_INCLUDE})
target_include_directories(
  leakproof_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(leakproof_runtime PUBLIC cxx_std_17)
# A parent project's -ffast-math would turn off every test for NaN.
target_compile_options(leakproof_runtime PRIVATE -fno-fast-math)
set_target_properties(leakproof_runtime PROPERTIES EXPORT_NAME runtime)

include(${PROJECT_SOURCE_DIR}/cmake/Package.cmake)

if(LEAKPROOF_BUILD_TOOL)
  add_subdirectory(confirm)
endif()
