# Few servers run AVX-VNNI, and qemu does not. So avx2's products are built again with that one
# instruction in AVX-512's encoding, and the encoding that ships is checked in the disassembly.
add_library(evex_twin OBJECT ${PROJECT_SOURCE_DIR}/kernels/gemm/precision.cpp)
target_compile_definitions(evex_twin PRIVATE LANEMATH_LEVEL=avx2 LANEMATH_EVEX_TWIN)
target_compile_options(evex_twin PRIVATE $<TARGET_PROPERTY:lanemath_kernels_avx2,COMPILE_OPTIONS>)

# The twin's table takes the place of the archive's.
add_executable(avx_vnni_tests twin.cpp)
target_link_libraries(avx_vnni_tests PRIVATE evex_twin lanemath_test_support lanemath_resolver)
add_test(NAME avx_vnni.twin COMMAND avx_vnni_tests)
set_tests_properties(avx_vnni.twin PROPERTIES
  ENVIRONMENT "LANEMATH_ISA=avx512;LANEMATH_TEST_EXTENSION=avx512vnni" SKIP_RETURN_CODE 77)

# The first byte is c4 in AVX's encoding, and 62 in AVX-512's.
set(shipped $<FILTER:$<TARGET_OBJECTS:lanemath_kernels_avx2>,INCLUDE,precision>)
add_test(NAME avx_vnni.encoding COMMAND
  sh -c "objdump --disassemble \"$0\" | grep vpdpbusd | cut -f2 | cut -c1-2 | sort -u" ${shipped})
set_tests_properties(avx_vnni.encoding PROPERTIES PASS_REGULAR_EXPRESSION "^c4\n$")
