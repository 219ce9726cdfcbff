# lanemath.wasm: the C ABI of graphs, with no script of Emscripten's around it. src/library.ts
# supplies its few imports.
set(capi ${PROJECT_SOURCE_DIR}/capi)
file(GLOB sources CONFIGURE_DEPENDS ${capi}/checked/graph*.cpp)
add_executable(lanemath_wasm denormals.cpp ${sources} ${capi}/checked/core.cpp ${capi}/guard.cpp)
set_target_properties(lanemath_wasm PROPERTIES
  OUTPUT_NAME lanemath SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(lanemath_wasm PRIVATE ${capi}/include)
target_compile_definitions(lanemath_wasm PRIVATE LANEMATH_VERSION="${PROJECT_VERSION}")
target_link_libraries(lanemath_wasm PRIVATE lanemath_graph)

# It exports what the TypeScript declares.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/c_api.ts)
file(READ src/c_api.ts declarations)
string(REGEX MATCHALL "lanemath_[a-z_]+" exports "${declarations}")
list(JOIN exports ",_" exports)
# With the stack first, an overflow traps, and cannot overwrite anything.
target_link_options(lanemath_wasm PRIVATE -Os --no-entry -sEXPORTED_FUNCTIONS=_malloc,_free,_flush_plan_inputs,_flush_stream_inputs,_${exports}
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sSTACK_SIZE=1MB LINKER:--stack-first)

# The linker would drop what no graph reaches, so it is not compiled either.
function(lanemath_leave_out target folders)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/(${folders})")
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
endfunction()

lanemath_leave_out(lanemath_kernels_wasm
  "kernels/(classic|dense|softmax|arrays/(opt|elem|layer|reduce)|gemm/(double|integer|tensor)|recurrent/sru)")
lanemath_leave_out(lanemath_dispatch "dispatch/(classic|optimizer|recurrent/sru|tensor|layers/layer_norm)")
lanemath_leave_out(lanemath_formats
  "formats/(loading|weights/(numpy|zip|shards|weight_set|torch/(names|pickle|script_constants|tensors)))")

# Reading and planning happen once, and a page waits longer for their bytes than for their work.
target_compile_options(lanemath_formats PRIVATE -Oz)
target_compile_options(lanemath_graph PRIVATE -Os)
target_compile_options(lanemath_wasm PRIVATE -Os)
set_source_files_properties(denormals.cpp PROPERTIES COMPILE_OPTIONS -O3) # it is part of every call

# With no files and no threads, some classes have no use for their members.
set_source_files_properties(
  ${PROJECT_SOURCE_DIR}/dispatch/os/emscripten.cpp ${PROJECT_SOURCE_DIR}/dispatch/runtime/threads/none.cpp
  TARGET_DIRECTORY lanemath_dispatch PROPERTIES COMPILE_OPTIONS -Wno-unused-private-field)
