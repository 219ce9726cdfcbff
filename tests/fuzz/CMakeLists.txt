# Needs clang. Put -fsanitize=address,undefined in CMAKE_C_FLAGS and CMAKE_CXX_FLAGS as well.

# Only the code that reads a checkpoint guides the fuzzer; the sanitizers watch all of it.
target_compile_options(lanemath_formats PRIVATE -fsanitize=fuzzer-no-link)

add_executable(fuzz_loader loader.cpp)
target_compile_options(fuzz_loader PRIVATE -Wno-missing-field-initializers)
target_link_libraries(fuzz_loader PRIVATE lanemath_test_support)
target_link_options(fuzz_loader PRIVATE -fsanitize=fuzzer)
if(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc")
  # Debian's libFuzzer is built on libstdc++, which has to come last or it would handle our exceptions.
  target_link_libraries(fuzz_loader PRIVATE c++ c++abi -l:libstdc++.so.6)
endif()

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE lanemath_test_support)
add_dependencies(fuzz_loader write_seeds)
add_custom_command(TARGET fuzz_loader POST_BUILD COMMAND write_seeds)

# Given a list of files and no folder to add to, every run starts from the same corpus.
foreach(reader safetensors shards archive pickle onnx)
  add_test(NAME fuzz.${reader} COMMAND fuzz_loader -seed=1 -runs=3000 -timeout=60 -malloc_limit_mb=256
    -dict=${CMAKE_CURRENT_SOURCE_DIR}/loader.dict -seed_inputs=@seeds/${reader}.txt)
  set_tests_properties(fuzz.${reader} PROPERTIES LABELS fuzz)
endforeach()
