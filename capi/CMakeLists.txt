include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/cmake/exports.cmake)

file(GLOB_RECURSE cpumath_sources CONFIGURE_DEPENDS classic/cpumath/*.cpp)
file(GLOB_RECURSE other_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM other_sources ${cpumath_sources})
file(GLOB headers CONFIGURE_DEPENDS include/lanemath/*.h)
if(NOT LANEMATH_CLASSIC)
  list(FILTER other_sources EXCLUDE REGEX "/capi/classic/")
  list(FILTER headers EXCLUDE REGEX "/(aitisa|cpumath|sru_classic|vecopt)\\.h$")
endif()

if(LANEMATH_ABI_INFO)
  # Exports with the same code would otherwise be merged, and lose their descriptions.
  add_compile_options(-g $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
endif()

add_library(lanemath SHARED ${other_sources})
add_library(lanemath::lanemath ALIAS lanemath)
target_compile_definitions(lanemath PRIVATE LANEMATH_VERSION="${PROJECT_VERSION}")
target_include_directories(lanemath PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(lanemath PRIVATE lanemath_graph)
# Idle threads outlive dlclose, so their code has to stay mapped. Symbols are bound at load, because
# a real-time call may be the first to need one.
target_link_options(lanemath PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete,-z,now>)
set_target_properties(lanemath PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
lanemath_export(lanemath VERSION LANEMATH_1 HEADERS ${headers})

if(LANEMATH_CLASSIC)
  # Both libraries hold these objects.
  add_library(lanemath_cpumath OBJECT ${cpumath_sources})
  target_include_directories(lanemath_cpumath PRIVATE include)
  target_compile_options(lanemath_cpumath PRIVATE -fno-exceptions -fno-threadsafe-statics)
  target_link_libraries(lanemath PRIVATE lanemath_cpumath)

  add_library(CpuMathNative SHARED)
  target_link_libraries(CpuMathNative PRIVATE lanemath_cpumath lanemath_resolver)
  target_link_options(CpuMathNative PRIVATE LINKER:$<IF:$<BOOL:${APPLE}>,-dead_strip_dylibs,--as-needed>)
  set_target_properties(CpuMathNative PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  lanemath_export(CpuMathNative HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include/lanemath/cpumath.h)
endif()

if(LANEMATH_STATIC)
  include(${PROJECT_SOURCE_DIR}/cmake/static.cmake)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
