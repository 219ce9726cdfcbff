# x86-64 Linux with glibc 2.17 or later. conda-forge's compiler for it has to be on PATH;
# `./run package` installs it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
find_program(CMAKE_C_COMPILER x86_64-conda-linux-gnu-gcc REQUIRED)
find_program(CMAKE_CXX_COMPILER x86_64-conda-linux-gnu-g++ REQUIRED)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")

cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
cmake_path(GET compiler_folder PARENT_PATH environment)
set(CMAKE_FIND_ROOT_PATH ${environment} ${environment}/x86_64-conda-linux-gnu/sysroot)
include(${CMAKE_CURRENT_LIST_DIR}/header_libraries.cmake)
