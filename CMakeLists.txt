cmake_minimum_required(VERSION 3.22)
project(lanemath VERSION 1.2.0 LANGUAGES C CXX
        DESCRIPTION "SIMD kernels for machine learning, behind a plain C ABI")

option(BUILD_TESTING "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(LANEMATH_CLASSIC "Export the classic interfaces, and build libCpuMathNative" ON)
option(LANEMATH_STATIC "Build liblanemath.a too" OFF)
option(LANEMATH_BENCHMARKS "Build the benchmarks" OFF)
option(LANEMATH_FUZZ "Build the libFuzzer target, with clang" OFF)
option(LANEMATH_ABI_INFO "Give the exports debug information, for abidiff" OFF)
option(LANEMATH_WERROR "Treat warnings as errors" OFF)
# Apple's compiler comes without OpenMP, and two copies of LLVM's in a process abort it.
set(default_threads openmp)
if(APPLE)
  set(default_threads plain)
endif()
set(LANEMATH_THREADS ${default_threads} CACHE STRING "Where the workers come from: openmp, plain or none")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
if(NOT EMSCRIPTEN)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Link-time optimization would mix the levels' instructions.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${LANEMATH_WERROR}>:-Werror>)
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
  set(CMAKE_SYSTEM_PROCESSOR "${CMAKE_OSX_ARCHITECTURES}") # one at a time, as each has its own kernels
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(LANEMATH_X86 TRUE)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(LANEMATH_ARM TRUE)
  # There GCC fuses multiplications with additions unasked, and remarks on old changes to the ABI.
  add_compile_options(-ffp-contract=off -Wno-psabi)
endif()
# A project that includes this one may have no build type, and should still get fast kernels.
add_compile_options($<$<CONFIG:>:-O3>)
include_directories(${PROJECT_SOURCE_DIR})
if(WIN32)
  include(cmake/windows.cmake)
endif()

add_subdirectory(kernels)
add_subdirectory(dispatch)
add_subdirectory(formats)
add_subdirectory(graph)
if(EMSCRIPTEN)
  add_subdirectory(bindings/js) # which exports only graphs
  return()
endif()
add_subdirectory(capi)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  if(NOT LANEMATH_CLASSIC)
    message(FATAL_ERROR "The tests need the classic exports. Add -DBUILD_TESTING=OFF.")
  endif()
  enable_testing()
  add_subdirectory(tests)
  # A cross build for a Mac runs nothing, but shows that the demo compiles.
  if(APPLE OR NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(examples)
    add_subdirectory(bindings/dotnet)
  endif()
endif()

add_subdirectory(bindings/python)

if(LANEMATH_BENCHMARKS)
  add_subdirectory(bench)
endif()
