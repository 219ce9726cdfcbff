find_path(CATCH2_V2_INCLUDE_DIR catch2/catch.hpp)
find_package(Threads REQUIRED)
string(REGEX MATCH "sanitize" sanitized "${CMAKE_CXX_FLAGS}")

# Sets `sources` to the files that match, less those named for another system, such as x_linux.cpp.
function(lanemath_find_sources)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_(linux|posix)\\.cpp$")
  elseif(APPLE)
    list(FILTER sources EXCLUDE REGEX "_(linux|windows)\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  set(sources ${sources} PARENT_SCOPE)
endfunction()

# Lists each of the tests as skipped, so that its absence shows.
function(lanemath_skip_tests reason)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endforeach()
endfunction()

lanemath_find_sources(support/*.cpp)
add_library(lanemath_test_support STATIC ${sources})
target_link_libraries(lanemath_test_support PUBLIC lanemath::lanemath Threads::Threads)
set_source_files_properties(support/torch_file.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEMATH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the library, and Catch2 is slow to optimize.
target_compile_options(lanemath_test_support PUBLIC $<$<CONFIG:Release>:-O1>)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
if(CATCH2_V2_INCLUDE_DIR)
  target_include_directories(lanemath_test_support SYSTEM PUBLIC ${CATCH2_V2_INCLUDE_DIR})
else()
  find_package(Catch2 3 REQUIRED)
  target_link_libraries(lanemath_test_support PUBLIC Catch2::Catch2)
endif()

# These go through the exports of the real shared library, once at each level.
lanemath_find_sources(classic/*.cpp checked/*.cpp)
add_executable(api_tests ${sources})
target_link_libraries(api_tests PRIVATE lanemath_test_support)
target_precompile_headers(api_tests PRIVATE support/values.h)
target_compile_definitions(api_tests PRIVATE LANEMATH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

get_target_property(levels lanemath_kernels LEVELS)
foreach(level IN LISTS levels)
  add_test(NAME api.${level} COMMAND api_tests ~[long])
  add_test(NAME api.${level}.long COMMAND api_tests [long])
  set_tests_properties(api.${level} api.${level}.long PROPERTIES
    ENVIRONMENT LANEMATH_ISA=${level} SKIP_RETURN_CODE 77)
endforeach()

# Extensions change only the products of layers. A level's run uses whichever the CPU has; these
# run with none, and with each by name, so that one that is missing shows as skipped.
function(lanemath_test_extensions level)
  set(tags "[linear],[sru],[rnn],[recurrent],[graph],[same_bits]")
  string(REPLACE "]" "]~[long]~[huge]" tags ${tags})
  add_test(NAME api.${level}-core COMMAND api_tests ${tags})
  set_tests_properties(api.${level}-core PROPERTIES
    ENVIRONMENT LANEMATH_ISA=${level}-core SKIP_RETURN_CODE 77)
  foreach(extension IN LISTS ARGN)
    add_test(NAME api.${level}.${extension} COMMAND api_tests [linear]~[long]~[huge])
    set_tests_properties(api.${level}.${extension} PROPERTIES
      ENVIRONMENT "LANEMATH_ISA=${level};LANEMATH_TEST_EXTENSION=${extension}" SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

if(LANEMATH_ARM)
  lanemath_test_extensions(neon dotprod bf16)
elseif(LANEMATH_X86)
  lanemath_test_extensions(avx2 avxvnni)
  lanemath_test_extensions(avx512 avx512vnni avx512bf16)
endif()
if(LANEMATH_X86 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(avx_vnni)
endif()

# Blocks follow the caches, so the least and the most that the library allows for are run too.
foreach(caches IN ITEMS 32,256 128,4096)
  add_test(NAME api.caches.${caches} COMMAND api_tests ~[huge])
  set_tests_properties(api.caches.${caches} PROPERTIES ENVIRONMENT LANEMATH_CACHE_KIB=${caches})
endforeach()

# The runs above fix the size of teams, so that threaded code runs. Users get the default.
add_test(NAME api.default_policy COMMAND api_tests ~[huge])
set_tests_properties(api.default_policy PROPERTIES ENVIRONMENT LANEMATH_THREAD_POLICY=default)

# These reach what the exports hide.
lanemath_find_sources(dispatch/*.cpp)
add_executable(dispatch_tests ${sources})
target_link_libraries(dispatch_tests PRIVATE lanemath_test_support lanemath_formats)
add_test(NAME dispatch COMMAND dispatch_tests)

add_subdirectory(category2vec)
if(WIN32)
  add_subdirectory(windows)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND LANEMATH_THREADS STREQUAL openmp)
  add_subdirectory(guest)
  add_subdirectory(openblas)
else()
  # They are made of fork, signals, resource limits, the dynamic linker's scopes and OpenMP.
  lanemath_skip_tests("these tests are for Linux, with OpenMP" guest openblas)
endif()

# A sanitizer adds initialisers, symbols and libraries of its own.
if(NOT sanitized)
  add_subdirectory(structure)
endif()
if(NOT sanitized AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(packaging)
endif()

if(LANEMATH_FUZZ)
  add_subdirectory(fuzz)
endif()

# Too slow for the suite, so it is built only on request.
add_executable(sweep_activations EXCLUDE_FROM_ALL tools/sweep_activations.cpp)
target_link_libraries(sweep_activations PRIVATE lanemath_resolver)
