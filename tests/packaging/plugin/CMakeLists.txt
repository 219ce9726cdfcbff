# A user's plug-in that holds the static library, and a program that runs it. It takes Lanemath from
# LANEMATH_SOURCE if that is set, and from an installation otherwise.
cmake_minimum_required(VERSION 3.22)
project(plugin C CXX)

if(LANEMATH_SOURCE)
  set(LANEMATH_STATIC ON)
  set(LANEMATH_CLASSIC OFF)
  add_subdirectory(${LANEMATH_SOURCE} lanemath)
else()
  find_package(lanemath 1.2 REQUIRED COMPONENTS static)
endif()

# The plug-in has all the code, main included.
add_library(plugin SHARED ../archive/run_model.c)
target_link_libraries(plugin PRIVATE lanemath::static)
file(CONFIGURE OUTPUT host.c CONTENT "")
add_executable(host ${CMAKE_CURRENT_BINARY_DIR}/host.c)
target_link_libraries(host PRIVATE plugin)
