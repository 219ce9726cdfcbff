find_package(benchmark REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

# Plain loops and the probes of the machine's limits: for this CPU, and on x86-64 held to AVX2.
file(GLOB plain_sources CONFIGURE_DEPENDS plain/*.cpp)
set(plains plain_native)
if(LANEMATH_X86)
  list(APPEND plains plain_avx2)
endif()
foreach(plain IN LISTS plains)
  add_library(${plain} MODULE ${plain_sources})
  target_include_directories(${plain} PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
  target_compile_options(${plain} PRIVATE -O3 -ffp-contract=fast -fno-semantic-interposition)
endforeach()
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(plain_native PRIVATE -march=native)
endif()
if(TARGET plain_avx2)
  target_compile_options(plain_avx2 PRIVATE -march=x86-64-v3 -mtune=native)
endif()

# It links no contender, Lanemath included, so that a process holds one thread pool at most.
file(GLOB sources CONFIGURE_DEPENDS *.cpp classic/*.cpp harness/*.cpp recurrent/*.cpp)
add_executable(lanemath_bench ${sources} ${PROJECT_SOURCE_DIR}/tests/support/image_layers.cpp)
target_include_directories(lanemath_bench PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
target_compile_options(lanemath_bench PRIVATE -O2 -Wno-missing-field-initializers)
target_link_libraries(lanemath_bench PRIVATE
  benchmark::benchmark nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(lanemath_bench lanemath ${plains})

add_subdirectory(graphs)
