# Builds the examples against an installed tinyprof: cmake -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.18)
project(examples C CXX)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

find_package(tinyprof 0.1 REQUIRED)

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE tinyprof::tinyprof m)

add_executable(decay_cpp decay.cpp)
target_compile_features(decay_cpp PRIVATE cxx_std_17)
target_link_libraries(decay_cpp PRIVATE tinyprof::tinyprof)

if(TARGET tinyprof::fortran)
  add_executable(decay_fortran decay.f90)
  target_link_libraries(decay_fortran PRIVATE tinyprof::fortran)
endif()
