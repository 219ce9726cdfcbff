# The promises of docs/threading.md: how the real shared library behaves in someone else's process.
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(guest_workloads STATIC workloads.cpp)
target_link_libraries(guest_workloads PUBLIC lanemath_test_support)

add_executable(guest_tests threads.cpp processes.cpp scale.cpp)
target_link_libraries(guest_tests PRIVATE guest_workloads OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
add_test(NAME guest COMMAND guest_tests "~[timed]~[huge]~[long]~[openblas]")

# At this level any OpenBLAS is wide enough to be used.
set(narrow_level $<IF:$<BOOL:${LANEMATH_ARM}>,neon,sse4>)
add_test(NAME guest.openblas COMMAND guest_tests "[openblas],[fork]")
set_tests_properties(guest.openblas PROPERTIES
  ENVIRONMENT LANEMATH_ISA=${narrow_level} SKIP_REGULAR_EXPRESSION "skipped:")

add_executable(bare_host bare_host.c)
target_include_directories(bare_host PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
target_link_libraries(bare_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(bare_host lanemath)
add_test(NAME guest.reload COMMAND bare_host $<TARGET_FILE:lanemath> reload)

# A sanitizer has its own allocator and address space, and distorts times.
if(sanitized)
  target_compile_definitions(guest_tests PRIVATE LANEMATH_SANITIZED)
  return()
endif()

add_test(NAME guest.long COMMAND guest_tests "[long]")
add_test(NAME guest.huge COMMAND guest_tests "[huge]")
add_test(NAME guest.timed COMMAND guest_tests "[timed]")
set_tests_properties(guest.timed PROPERTIES RUN_SERIAL ON)

add_library(guest_watchers OBJECT watched_heap.cpp watched_system.cpp)
target_link_libraries(guest_watchers PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(allocation_tests allocation.cpp)
target_link_libraries(allocation_tests PRIVATE guest_workloads guest_watchers)
add_test(NAME guest.allocation COMMAND allocation_tests)

add_executable(loading_memory_tests loading_memory.cpp)
target_link_libraries(loading_memory_tests PRIVATE lanemath_test_support)
add_test(NAME guest.loading_memory COMMAND loading_memory_tests)

add_executable(realtime_host realtime_host.cpp
  ../support/net.cpp ../support/onnx_file.cpp ../support/sample_graphs.cpp)
target_include_directories(realtime_host PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
target_link_libraries(realtime_host PRIVATE guest_watchers)
set_target_properties(realtime_host PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(realtime_host lanemath)
foreach(level IN LISTS levels)
  add_test(NAME guest.realtime.${level} COMMAND realtime_host $<TARGET_FILE:lanemath>)
  set_tests_properties(guest.realtime.${level} PROPERTIES
    ENVIRONMENT LANEMATH_ISA=${level} SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME guest.older_openmp COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/older_openmp.sh
  ${CMAKE_C_COMPILER} $<TARGET_FILE:bare_host> $<TARGET_FILE:lanemath>)
set_tests_properties(guest.older_openmp PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME guest.policy COMMAND bare_host $<TARGET_FILE:lanemath> policy)
# LLVM's runtime never ends its threads.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_test(NAME guest.retirement COMMAND bare_host $<TARGET_FILE:lanemath> retirement)
  set_tests_properties(guest.retirement PROPERTIES TIMEOUT 60)
endif()
add_test(NAME guest.inert COMMAND bare_host $<TARGET_FILE:lanemath> inert)
add_test(NAME guest.no_openblas COMMAND bare_host $<TARGET_FILE:lanemath> product)
foreach(name ulimit ulimit_large_stacks)
  add_test(NAME guest.${name} COMMAND
    sh -c "ulimit -v 200000 && exec \"$0\" \"$1\" product" $<TARGET_FILE:bare_host> $<TARGET_FILE:lanemath>)
endforeach()
set_tests_properties(guest.no_openblas PROPERTIES ENVIRONMENT LANEMATH_OPENBLAS=libnot-installed.so)
set_tests_properties(guest.ulimit PROPERTIES ENVIRONMENT LANEMATH_ISA=${narrow_level} TIMEOUT 60)
set_tests_properties(guest.ulimit_large_stacks PROPERTIES
  ENVIRONMENT "LANEMATH_ISA=${narrow_level};OMP_STACKSIZE=32M" TIMEOUT 60)

# LLVM's runtime may stand in for libgomp, and its threads take far more address space.
find_library(LLVM_OPENMP libomp.so.5)
foreach(megabytes IN ITEMS 250 300 350 800)
  add_test(NAME guest.ulimit_llvm.${megabytes} COMMAND sh -c
    "test -f \"$2\" || exit 77; ulimit -v ${megabytes}000 && LD_PRELOAD=$2 exec \"$0\" \"$1\" product"
    $<TARGET_FILE:bare_host> $<TARGET_FILE:lanemath> ${LLVM_OPENMP})
  set_tests_properties(guest.ulimit_llvm.${megabytes} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 60)
endforeach()

add_executable(no_processors no_processors.c)
target_link_libraries(no_processors PRIVATE lanemath::lanemath)
set_target_properties(no_processors PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME guest.no_processors COMMAND no_processors)

# These hosts print only to complain, and the library must not print at all.
set_tests_properties(guest.inert guest.no_openblas guest.ulimit guest.reload PROPERTIES
  FAIL_REGULAR_EXPRESSION ".")
