find_package(nlohmann_json 3 REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lanemath_formats STATIC ${sources})
target_compile_options(lanemath_formats PRIVATE -fvisibility=hidden -ffp-contract=off)
target_include_directories(lanemath_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(lanemath_formats PUBLIC lanemath_dispatch PRIVATE nlohmann_json::nlohmann_json)
