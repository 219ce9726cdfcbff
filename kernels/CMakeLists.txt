# Every source file here is compiled once for each level.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# An archive, so that a library takes only the families that it uses.
add_library(lanemath_kernels STATIC)

function(lanemath_add_level level)
  set(target lanemath_kernels_${level})
  add_library(${target} OBJECT ${sources})
  target_compile_definitions(${target} PRIVATE LANEMATH_LEVEL=${level})
  target_compile_options(${target} PRIVATE ${ARGN}
    -ffp-contract=off -fno-math-errno -fno-exceptions -fno-rtti -fno-lto -fvisibility=hidden
    -Wno-psabi)
  target_sources(lanemath_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
  set_property(TARGET lanemath_kernels APPEND PROPERTY LEVELS ${level})
endfunction()

# -march comes first, to undo any that the user's flags ask for.
if(LANEMATH_ARM)
  # GCC would hoist all of a tile's loads before it allots registers, and then spill the sums.
  lanemath_add_level(neon -march=armv8-a -mtune=generic $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  # GCC 12 does not see there that a batch is never empty.
  set_source_files_properties(classic/image/convolution.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
elseif(LANEMATH_X86)
  set(x86 -march=x86-64 -mtune=generic)
  lanemath_add_level(baseline ${x86})
  lanemath_add_level(sse4 ${x86} -msse4.2 -mpopcnt)
  lanemath_add_level(avx2 ${x86} -mavx2 -mfma -mbmi -mbmi2)
  lanemath_add_level(avx512 ${x86} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2)
elseif(EMSCRIPTEN)
  # It has no extensions, and so leaves their functions undefined.
  lanemath_add_level(wasm -mrelaxed-simd -Wno-undefined-inline)
else()
  message(FATAL_ERROR "There are no kernels for ${CMAKE_SYSTEM_PROCESSOR}")
endif()
