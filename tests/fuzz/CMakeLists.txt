# Needs clang. Put -fsanitize=address,undefined in CMAKE_C_FLAGS and CMAKE_CXX_FLAGS as well.

# Only the code that reads a checkpoint guides the fuzzer; the sanitizers watch all of it.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE readers CONFIGURE_DEPENDS
  ${root}/dispatch/weights/*.cpp ${root}/dispatch/sru/checkpoint/*.cpp)
set_property(SOURCE ${readers} TARGET_DIRECTORY lanemath_dispatch
  APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

add_executable(fuzz_loader loader.cpp)
target_link_libraries(fuzz_loader PRIVATE lanemath::lanemath)
target_link_options(fuzz_loader PRIVATE -fsanitize=fuzzer)

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE lanemath_test_support)
add_dependencies(fuzz_loader write_seeds)
add_custom_command(TARGET fuzz_loader POST_BUILD COMMAND write_seeds seeds)

# Given a list of files and no folder to add to, every run starts from the same corpus.
add_test(NAME fuzz.loader COMMAND fuzz_loader -seed=1 -runs=20000 -timeout=10 -malloc_limit_mb=64
  -dict=${CMAKE_CURRENT_SOURCE_DIR}/loader.dict -seed_inputs=@seeds.txt)
set_tests_properties(fuzz.loader PROPERTIES LABELS fuzz)
