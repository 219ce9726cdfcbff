# Has each target compile the C++ files of a folder, such as formats/weights/, as one. A level's
# kernels are a target of their own, so levels never meet. APART names the files to leave alone.
function(join_sources directory)
  list(APPEND APART kernels/gemm/precision.cpp) # tests/avx_vnni swaps its object for a twin
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_MODE GROUP DISABLE_PRECOMPILE_HEADERS ON)
    # One file's private names would count as shadowed in the next, or as exposed by its types.
    target_compile_options(${target} PRIVATE -Wno-shadow
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    # Catch2's main needs a macro before the header that every test includes.
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    if(LANEMATH_FUZZ AND target STREQUAL lanemath_test_support)
      continue() # the fuzzer takes only those of its files that need no Catch2, and so no main
    endif()
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
      string(REGEX REPLACE "^([^/]+(/[^/.]+)?)/.*" "\\1" folder ${path})
      string(MAKE_C_IDENTIFIER ${folder} group)
      if(NOT path IN_LIST APART)
        set_property(SOURCE ${source} DIRECTORY ${directory} PROPERTY UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()

  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    join_sources(${child})
  endforeach()
endfunction()

cmake_language(DEFER CALL join_sources ${PROJECT_SOURCE_DIR})
