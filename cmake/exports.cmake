# An export is declared once, in its public header, and the linker's lists are derived from there.

# Sets `functions` and `variables` to the names that a header declares. A declaration starts in the
# first column, as the formatter leaves it.
function(lanemath_read_declarations header)
  file(READ ${header} text)
  # CMake would split at semicolons.
  string(REPLACE ";" "," text "${text}")
  string(REGEX REPLACE "\nstatic inline [^(]*" "" text "${text}")
  set(name "[A-Za-z_][A-Za-z0-9_]*")

  string(REGEX MATCHALL "\n${name}[A-Za-z0-9_ *\n]*[ *\n]${name}\\(" functions "${text}")
  list(TRANSFORM functions REPLACE ".*[ *\n](${name})\\($" "\\1")

  # Either `int a, b;` or `int (*a)(...);`.
  string(REGEX MATCHALL "\nLANEMATH_VARIABLE [A-Za-z0-9_ ,]+(\\(\\*${name}\\))?" variables "${text}")
  string(REGEX MATCHALL "${name}[,)]" variables "${variables}")
  list(TRANSFORM variables REPLACE "[,)]" "")

  set(functions ${functions} PARENT_SCOPE)
  set(variables ${variables} PARENT_SCOPE)
endfunction()

# Makes a shared library export exactly what HEADERS declare, under the symbol version VERSION if
# one is given and the system has them. A name that is declared but not defined fails the link.
function(lanemath_export target)
  cmake_parse_arguments(arg "" VERSION HEADERS ${ARGN})
  set(names "")
  foreach(header IN LISTS arg_HEADERS)
    lanemath_read_declarations(${header})
    list(TRANSFORM variables APPEND " DATA")
    list(APPEND names ${functions} ${variables})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_HEADERS})

  if(WIN32)
    list(JOIN names "\n  " lines)
    file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n  ${lines}\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
  elseif(APPLE)
    list(TRANSFORM names REPLACE " DATA" "")
    list(JOIN names "\n_" lines)
    set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
    file(CONFIGURE OUTPUT ${list} CONTENT "_${lines}\n")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${list})
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${list})
  else()
    list(TRANSFORM names REPLACE " DATA" "")
    list(JOIN names ";\n    " lines)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script}
         CONTENT "${arg_VERSION} {\n  global:\n    ${lines};\n  local: *;\n};\n")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
    # The host may have its own Sum or Scale, so our calls to our functions bind locally.
    target_link_options(${target} PRIVATE
      LINKER:--version-script=${script} LINKER:--no-undefined-version LINKER:-Bsymbolic-functions)
  endif()
endfunction()
