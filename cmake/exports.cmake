# Makes a shared library export exactly the names in LISTS (files of one name a line), under the
# symbol version VERSION if one is given. A listed name that is not defined fails the link.
function(lanemath_export target)
  cmake_parse_arguments(arg "" VERSION LISTS ${ARGN})
  set(script "${arg_VERSION} {\n  global:\n")
  foreach(list IN LISTS arg_LISTS)
    file(STRINGS ${list} names)
    foreach(name IN LISTS names)
      string(APPEND script "    ${name};\n")
    endforeach()
  endforeach()
  string(APPEND script "  local: *;\n};\n")

  set(path ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${path} CONTENT "${script}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_LISTS})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${path})

  # The host may have its own Sum or Scale, so our calls to our functions bind locally.
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${path} LINKER:--no-undefined-version LINKER:-Bsymbolic-functions)
endfunction()
