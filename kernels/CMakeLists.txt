# Every source file here is compiled once for each level.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# An archive, so that a library takes only the families that it uses.
add_library(lanemath_kernels STATIC)

function(lanemath_add_level level)
  set(target lanemath_kernels_${level})
  add_library(${target} OBJECT ${sources})
  target_compile_definitions(${target} PRIVATE LANEMATH_LEVEL=${level})
  # -march comes first, to undo any that the user's flags ask for.
  target_compile_options(${target} PRIVATE
    -march=x86-64 -mtune=generic ${ARGN}
    -ffp-contract=off -fno-math-errno -fno-exceptions -fno-rtti -fno-lto -fvisibility=hidden
    -Wno-psabi)
  target_sources(lanemath_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
  set_property(TARGET lanemath_kernels APPEND PROPERTY LEVELS ${level})
endfunction()

lanemath_add_level(baseline)
lanemath_add_level(sse4 -msse4.2 -mpopcnt)
lanemath_add_level(avx2 -mavx2 -mfma -mbmi -mbmi2)
lanemath_add_level(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mbmi -mbmi2)
