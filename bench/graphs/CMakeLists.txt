# Like lanemath_bench, these link no contender.
add_custom_target(lanemath_graph_bench)
add_dependencies(lanemath_graph_bench lanemath plain_native)

function(lanemath_add_caller contender headers)
  add_library(native_${contender} MODULE native.cpp native_${contender}.cpp ../harness/library.cpp)
  target_include_directories(native_${contender} SYSTEM PRIVATE ${headers})
  target_compile_options(native_${contender} PRIVATE -O2 -Wno-missing-field-initializers)
  target_link_libraries(native_${contender} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(lanemath_graph_bench native_${contender})
endfunction()

lanemath_add_caller(lanemath ${PROJECT_SOURCE_DIR}/capi/include)
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h
  HINTS ENV LANEMATH_PEERS PATH_SUFFIXES include/onnxruntime/core/session)
if(ONNXRUNTIME_INCLUDE_DIR)
  lanemath_add_caller(onnxruntime ${ONNXRUNTIME_INCLUDE_DIR})
endif()
