file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanemath_graph STATIC ${sources})
# Planning is many small allocations, which -O3 only makes larger.
target_compile_options(lanemath_graph PRIVATE -fvisibility=hidden -ffp-contract=off $<$<CONFIG:Release>:-O2>)
target_link_libraries(lanemath_graph PUBLIC lanemath_formats)
# Only these loops run on data, and the compiler can put them in vectors.
set_source_files_properties(steps/plain.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-trapping-math")

# Its files are short and share their templates, so together they compile in a third of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(lanemath_graph PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
endif()
