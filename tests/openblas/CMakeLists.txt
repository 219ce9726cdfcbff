find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(mock_openblas MODULE mock.cpp)
target_link_libraries(mock_openblas PRIVATE OpenMP::OpenMP_CXX)

# A program of its own, because the library looks for OpenBLAS only once in a process.
add_executable(openblas_tests route.cpp)
target_link_libraries(openblas_tests PRIVATE lanemath_test_support OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(openblas_tests PRIVATE MOCK_OPENBLAS="$<TARGET_FILE:mock_openblas>")
add_dependencies(openblas_tests mock_openblas)

# At this level, any OpenBLAS that knows the CPU is wide enough, and the mock can be too narrow.
add_test(NAME openblas COMMAND openblas_tests)
# COST starts it first, since it is the longest test under a sanitizer.
set_tests_properties(openblas PROPERTIES
  ENVIRONMENT LANEMATH_ISA=$<IF:$<BOOL:${LANEMATH_ARM}>,neon,avx2> SKIP_RETURN_CODE 77 TIMEOUT 300 COST 1)
