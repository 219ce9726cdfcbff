# Offers this machine's header-only libraries to a cross compiler. It must not see the rest of
# /usr/include, so they are linked into a prefix of their own.
set(header_prefix ${CMAKE_BINARY_DIR}/header_libraries)
file(MAKE_DIRECTORY ${header_prefix}/include ${header_prefix}/share/cmake)
foreach(path IN ITEMS include/catch2 include/nlohmann include/protozero share/cmake/nlohmann_json)
  file(CREATE_LINK /usr/${path} ${header_prefix}/${path} SYMBOLIC)
endforeach()

list(APPEND CMAKE_FIND_ROOT_PATH ${header_prefix})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
list(APPEND CMAKE_PREFIX_PATH /)
