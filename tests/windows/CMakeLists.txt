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

# These are made of fork, signals, resource limits, the dynamic linker's scopes, pipes and cgroups.
foreach(name IN ITEMS guest openblas weights_files_linux cpu_quota_linux)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: these tests are for Linux")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endforeach()
