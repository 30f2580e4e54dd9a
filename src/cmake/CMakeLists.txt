# For FetchContent, with SOURCE_SUBDIR src/cmake: builds with make, and gives the package's targets.
cmake_minimum_required(VERSION 3.18)
project(tinyprof C)

set(TINYPROF_MAKE_OPTIONS "" CACHE STRING "A list of options for make, such as JEMALLOC=0")
find_program(TINYPROF_MAKE NAMES gmake make REQUIRED)

execute_process(
  COMMAND "${TINYPROF_MAKE}" -C "${PROJECT_SOURCE_DIR}/../.." install "CC=${CMAKE_C_COMPILER}"
          "BUILD=${PROJECT_BINARY_DIR}/build" "PREFIX=${PROJECT_BINARY_DIR}/install" DESTDIR=
          ${TINYPROF_MAKE_OPTIONS}
  RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(failed)
  message(FATAL_ERROR "tinyprof did not build:\n${log}")
endif()

include("${PROJECT_BINARY_DIR}/install/lib/cmake/tinyprof/tinyprofConfig.cmake")
