# The resolver is all that libCpuMathNative.so needs from here, so it uses no C++ runtime. Its
# statics are first reached at load, when only one thread can be in the library.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
add_library(lanemath_resolver STATIC runtime/resolver.cpp os/setting_${system}.cpp)
target_compile_options(lanemath_resolver PRIVATE
  -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics)
target_link_libraries(lanemath_resolver PUBLIC lanemath_kernels)
if(LANEMATH_ARM)
  target_sources(lanemath_resolver PRIVATE runtime/cpu_arm.cpp)
elseif(EMSCRIPTEN)
  target_sources(lanemath_resolver PRIVATE runtime/cpu_wasm.cpp)
elseif(LANEMATH_X86 AND MINGW)
  target_sources(lanemath_resolver PRIVATE runtime/cpu_mingw.cpp)
elseif(LANEMATH_X86)
  find_package(CpuFeatures REQUIRED)
  target_sources(lanemath_resolver PRIVATE runtime/cpu.cpp)
  target_link_libraries(lanemath_resolver PRIVATE CpuFeatures::cpu_features)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/runtime/(resolver|cpu|cpu_arm|cpu_mingw|cpu_wasm)\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/(os|threads)/[^/]*$")
if(LANEMATH_THREADS STREQUAL none)
  list(FILTER sources EXCLUDE REGEX "/runtime/(team|team_policy|workers|shared_word)\\.cpp$")
endif()
add_library(lanemath_dispatch STATIC ${sources} os/${system}.cpp
  runtime/threads/${LANEMATH_THREADS}.cpp)
target_compile_options(lanemath_dispatch PRIVATE -fvisibility=hidden -ffp-contract=off)
target_link_libraries(lanemath_dispatch
  PUBLIC lanemath_resolver
  PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:synchronization>)
if(LANEMATH_THREADS STREQUAL openmp)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(lanemath_dispatch PRIVATE OpenMP::OpenMP_CXX)
elseif(LANEMATH_THREADS STREQUAL plain)
  find_package(Threads REQUIRED)
  target_link_libraries(lanemath_dispatch PRIVATE Threads::Threads)
endif()
