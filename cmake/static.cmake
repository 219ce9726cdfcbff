# liblanemath.a: the shared library's objects, in one archive.

# Adds the objects of `target`, and of our libraries that it links, to lanemath_static. Other
# people's libraries are left for the user's link.
function(lanemath_absorb target)
  target_sources(lanemath_static PRIVATE $<TARGET_OBJECTS:${target}>)
  get_property(levels TARGET ${target} PROPERTY LEVELS)
  list(TRANSFORM levels PREPEND ${target}_)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  # Calls from another folder leave such marks, and nlohmann_json is only headers.
  list(FILTER libraries EXCLUDE REGEX "^::@|^nlohmann_json")
  foreach(library IN LISTS levels libraries)
    if(library MATCHES "^lanemath_")
      lanemath_absorb(${library})
    else()
      target_link_libraries(lanemath_static PRIVATE ${library})
      # Each of our packages calls its targets PACKAGE::NAME.
      if(library MATCHES "^([A-Za-z0-9_]+)::")
        set_property(TARGET lanemath_static APPEND PROPERTY PACKAGES ${CMAKE_MATCH_1})
      endif()
    endif()
  endforeach()
endfunction()

add_library(lanemath_static STATIC)
add_library(lanemath::static ALIAS lanemath_static)
lanemath_absorb(lanemath)
get_property(static_dependencies TARGET lanemath_static PROPERTY PACKAGES)
list(REMOVE_DUPLICATES static_dependencies)
foreach(package IN LISTS static_dependencies)
  find_package(${package} REQUIRED)
endforeach()

# On Windows lanemath.lib is the DLL's import library, and this is liblanemath.a there too.
set_target_properties(lanemath_static PROPERTIES OUTPUT_NAME lanemath EXPORT_NAME static
  LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(lanemath_static INTERFACE LANEMATH_STATIC)
target_include_directories(lanemath_static INTERFACE
  $<TARGET_PROPERTY:lanemath,INTERFACE_INCLUDE_DIRECTORIES>)
# A plug-in needs the shared library's options, and must not offer its copy to other plug-ins.
target_link_options(lanemath_static INTERFACE
  $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete,-z,now,--exclude-libs,liblanemath.a>)
