# Builds and runs the project in fixtures/ as a user without LLVM would, with the system's compiler.
# cmake -DWAY=find_package|FetchContent -DSOURCE=... -DBUILD=... -DWORK=... -P run.cmake
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})

if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} --install ${BUILD} --component runtime --prefix ${WORK}/installed)
  file(RENAME ${WORK}/installed "${WORK}/moved prefix")
  set(options "-DCMAKE_PREFIX_PATH=${WORK}/moved prefix" -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON)
else()
  # A repository of the working tree, so that uncommitted changes are what is tested.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/runtime DESTINATION ${WORK}/origin)
  set(git git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch=main)
  run(${git} add --all)
  run(${git} commit --quiet --no-verify --message snapshot)
  set(options -DLEAKPROOF_URL=file://${WORK}/origin -DLEAKPROOF_WERROR=ON)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/fixtures -B build --no-warn-unused-cli
    -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON -DCMAKE_DISABLE_FIND_PACKAGE_Clang=ON
    -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON ${options})
run(${CMAKE_COMMAND} --build build)

execute_process(COMMAND ${WORK}/build/consumer OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output STREQUAL "slope: RMSE 0.000 ± 0.000 over 5 folds.\n")
  message(FATAL_ERROR "unexpected output: ${output}")
endif()

file(READ ${WORK}/build/compile_commands.json commands)
execute_process(COMMAND ldd ${WORK}/build/consumer OUTPUT_VARIABLE libraries COMMAND_ERROR_IS_FATAL ANY)
if("${commands}${libraries}" MATCHES "llvm-[0-9]+/include|libLLVM|libclang")
  message(FATAL_ERROR "the consumer depends on LLVM: ${CMAKE_MATCH_0}")
endif()
file(REMOVE_RECURSE ${WORK})
