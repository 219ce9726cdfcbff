# What is particular to the DLLs.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(check_dll Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_dll.py ${CMAKE_OBJDUMP})
add_test(NAME windows.lanemath COMMAND ${check_dll} $<TARGET_FILE:lanemath>)
add_test(NAME windows.CpuMathNative COMMAND ${check_dll} $<TARGET_FILE:CpuMathNative> cpumath.h)

add_library(faulty SHARED faulty.c)
add_test(NAME windows.catches_faults COMMAND ${check_dll} $<TARGET_FILE:faulty> cpumath.h)
set_tests_properties(windows.catches_faults PROPERTIES
  PASS_REGULAR_EXPRESSION "exports spill.*lacks AddA.*imports USER32.dll.*aligned move")
set_tests_properties(windows.lanemath windows.CpuMathNative windows.catches_faults PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/declarations)

add_executable(windows_host host.c)
target_include_directories(windows_host PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
add_dependencies(windows_host lanemath CpuMathNative)
foreach(name IN ITEMS inert unload affinity settings cpumath)
  add_test(NAME windows.${name} COMMAND windows_host ${name})
  set_tests_properties(windows.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

lanemath_skip_tests("Windows has no such pipes, links or cgroups" weights_files_posix cpu_quota_linux)
