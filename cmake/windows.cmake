# What every target needs under MinGW.

# GCC spills wide vectors with aligned moves, to a stack that Windows aligns to only 16 bytes.
add_compile_options(-Wa,-muse-unaligned-vector-move)

# The C++, OpenMP and thread runtimes go inside, so that only Windows's own DLLs are imported.
add_link_options(-static)
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)

# lanemath.dll and lanemath.lib, as Windows's own tools would name them.
set(CMAKE_SHARED_LIBRARY_PREFIX "")
set(CMAKE_IMPORT_LIBRARY_PREFIX "")
set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)

# A program finds the DLLs that lie beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
