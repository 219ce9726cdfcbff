# Needs clang. Put -fsanitize=address,undefined in CMAKE_C_FLAGS and CMAKE_CXX_FLAGS as well.

# Only the code that reads and plans a file guides the fuzzer; the sanitizers watch all of it.
target_compile_options(lanemath_formats PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(lanemath_graph PRIVATE -fsanitize=fuzzer-no-link)

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE lanemath_test_support)
add_custom_command(TARGET write_seeds POST_BUILD COMMAND write_seeds)

# Builds fuzz_<name>, with a test for each of the sets of seeds that follow the name.
function(lanemath_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_options(fuzz_${name} PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(fuzz_${name} PRIVATE lanemath_test_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  if(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc")
    # Debian's libFuzzer is built on libstdc++, which has to come last or it would handle our exceptions.
    target_link_libraries(fuzz_${name} PRIVATE c++ c++abi -l:libstdc++.so.6)
  endif()
  add_dependencies(fuzz_${name} write_seeds)

  # Given a list of files and no folder to add to, every run starts from the same corpus.
  foreach(seeds IN LISTS ARGN)
    add_test(NAME fuzz.${seeds} COMMAND fuzz_${name} -seed=1 -runs=3000 -timeout=60 -malloc_limit_mb=256
      -dict=${CMAKE_CURRENT_SOURCE_DIR}/loader.dict -seed_inputs=@seeds/${seeds}.txt)
    set_tests_properties(fuzz.${seeds} PROPERTIES LABELS fuzz)
  endforeach()
endfunction()

lanemath_add_fuzzer(loader safetensors shards archive pickle onnx)
lanemath_add_fuzzer(graph graph)
