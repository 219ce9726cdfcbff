# Checks of the build's products and of the source's layering. Each check has a twin that feeds it
# something wrong, to show that it can fail.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# lanemath_check(NAME SCRIPT ARGUMENTS... [COMPLAINS REGEX])
function(lanemath_check name script)
  cmake_parse_arguments(arg "" COMPLAINS "" ${ARGN})
  add_test(NAME structure.${name} COMMAND_EXPAND_LISTS COMMAND
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(structure.${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/declarations;NM=${CMAKE_NM};OBJDUMP=${CMAKE_OBJDUMP}"
    LABELS structure PASS_REGULAR_EXPRESSION "${arg_COMPLAINS}")
endfunction()

get_target_property(levels lanemath_kernels LEVELS)
foreach(level IN LISTS levels)
  lanemath_check(isolation.${level} check_isolation.py ${level}
    $<TARGET_OBJECTS:lanemath_kernels_${level}>)
endforeach()

add_library(leaky_kernel OBJECT leaky_kernel.cpp)
target_compile_options(leaky_kernel PRIVATE -O0)
lanemath_check(isolation.catches_leaks check_isolation.py avx2 $<TARGET_OBJECTS:leaky_kernel>
  COMPLAINS "lanemath::sse4::stray.*std::min<.*static initialiser")

# What follows is the same on every system, or has its counterpart in tests/windows.
if(WIN32)
  return()
endif()

# Optimization inlines most leaks away, so each level is also built without it.
foreach(level IN LISTS levels)
  set(optimized lanemath_kernels_${level})
  set(unoptimized ${optimized}_O0)
  get_target_property(sources ${optimized} SOURCES)
  add_library(${unoptimized} OBJECT ${sources})
  target_compile_definitions(${unoptimized} PRIVATE
    $<TARGET_PROPERTY:${optimized},COMPILE_DEFINITIONS>)
  target_compile_options(${unoptimized} PRIVATE $<TARGET_PROPERTY:${optimized},COMPILE_OPTIONS> -O0)
  set_target_properties(${unoptimized} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  lanemath_check(isolation.${level}.unoptimized check_isolation.py ${level}
    $<TARGET_OBJECTS:${unoptimized}>)
endforeach()

# The oldest clang that we name has the pickiest assembler. It needs Arm's headers, from g++'s package.
find_program(OLDEST_CLANG clang++-14)
find_program(ARM_GCC aarch64-linux-gnu-g++)
add_test(NAME structure.arm_assembly COMMAND sh -c "test -x \"$0\" -a -x \"$1\" || exit 77; shift; exec \"$0\" \"$@\""
  ${OLDEST_CLANG} ${ARM_GCC} --target=aarch64-linux-gnu -std=c++20 -DLANEMATH_LEVEL=neon
  -I${PROJECT_SOURCE_DIR} -c ${PROJECT_SOURCE_DIR}/kernels/gemm/precision.cpp -o arm_assembly.o)
set_tests_properties(structure.arm_assembly PROPERTIES LABELS structure SKIP_RETURN_CODE 77)

lanemath_check(declarations ../../tools/declarations --check)
lanemath_check(operator_table ../../tools/operator_table.py --check)

lanemath_check(exports.lanemath check_exports.py $<TARGET_FILE:lanemath>)
lanemath_check(exports.CpuMathNative check_exports.py $<TARGET_FILE:CpuMathNative> cpumath.h
  --needs libc libm libSystem)
lanemath_check(exports.catches_extras check_exports.py $<TARGET_FILE:lanemath> cpumath.h
  --needs libc libm COMPLAINS "exports lanemath_isa.*needs lib(std)?c\\+\\+")
lanemath_check(exports.catches_gaps check_exports.py $<TARGET_FILE:CpuMathNative>
  COMPLAINS "lacks lanemath_isa")

lanemath_check(includes check_includes.py ${PROJECT_SOURCE_DIR} capi graph formats dispatch kernels
  --os dispatch/os)
lanemath_check(includes.catches_reversal check_includes.py ${PROJECT_SOURCE_DIR} kernels dispatch
  COMPLAINS "includes kernels/table.h")

set(tangle ${CMAKE_CURRENT_BINARY_DIR}/tangle)
file(CONFIGURE OUTPUT ${tangle}/layer/a/deep/a.h CONTENT "#include <layer/b/b.h>")
file(CONFIGURE OUTPUT ${tangle}/layer/b/b.h CONTENT "#include <layer/a/other.h>\n#include <unistd.h>")
lanemath_check(includes.catches_tangles check_includes.py ${tangle} layer --os layer/a
  COMPLAINS "in a circle: layer/. -> layer/. -> .*b.h includes unistd.h")

lanemath_check(manual.catches_wrong_output ../manual/run_pages.py python
  ${PROJECT_SOURCE_DIR}/tests/manual/wrong.md COMPLAINS "FAILED: It should print '3'")
