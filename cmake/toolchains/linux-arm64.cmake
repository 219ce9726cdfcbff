# 64-bit Arm Linux, from another machine, with Debian's g++-aarch64-linux-gnu. `./run package` puts
# conda-forge's compiler on PATH instead, which builds for glibc 2.17 or later.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
find_program(CMAKE_C_COMPILER NAMES aarch64-conda-linux-gnu-gcc aarch64-linux-gnu-gcc REQUIRED)
find_program(CMAKE_CXX_COMPILER NAMES aarch64-conda-linux-gnu-g++ aarch64-linux-gnu-g++ REQUIRED)

if(CMAKE_CXX_COMPILER MATCHES "^(.*)/bin/aarch64-conda")
  set(CMAKE_FIND_ROOT_PATH ${CMAKE_MATCH_1}/aarch64-conda-linux-gnu/sysroot)
  set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
else()
  set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)
endif()

# QEMU_CPU names the CPU that the tests run on.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${CMAKE_FIND_ROOT_PATH})
include(${CMAKE_CURRENT_LIST_DIR}/header_libraries.cmake)
