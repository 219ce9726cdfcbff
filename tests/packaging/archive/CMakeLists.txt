# A user's project that needs nothing but an unpacked archive, so it builds for any platform.
cmake_minimum_required(VERSION 3.22)
project(run_model C)

find_package(lanemath 1.0 REQUIRED)
add_executable(run_model run_model.c)
target_link_libraries(run_model PRIVATE lanemath::lanemath)
