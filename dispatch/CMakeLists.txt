find_package(OpenMP REQUIRED COMPONENTS CXX)

# The resolver is all that libCpuMathNative.so needs from here, so it uses no C++ runtime. Its
# statics are first reached at load, when only one thread can be in the library.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
add_library(lanemath_resolver STATIC runtime/resolver.cpp os/setting_${system}.cpp)
target_compile_options(lanemath_resolver PRIVATE
  -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics)
target_link_libraries(lanemath_resolver PUBLIC lanemath_kernels)
if(LANEMATH_ARM)
  target_sources(lanemath_resolver PRIVATE runtime/cpu_arm.cpp)
elseif(MINGW)
  target_sources(lanemath_resolver PRIVATE runtime/cpu_mingw.cpp)
else()
  find_package(CpuFeatures REQUIRED)
  target_sources(lanemath_resolver PRIVATE runtime/cpu.cpp)
  target_link_libraries(lanemath_resolver PRIVATE CpuFeatures::cpu_features)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/runtime/(resolver|cpu|cpu_arm|cpu_mingw)\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/os/[^/]*$")
add_library(lanemath_dispatch STATIC ${sources} os/${system}.cpp)
target_compile_options(lanemath_dispatch PRIVATE -fvisibility=hidden -ffp-contract=off)
target_link_libraries(lanemath_dispatch
  PUBLIC lanemath_resolver
  PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS}
          $<$<PLATFORM_ID:Windows>:synchronization>)
