# macOS, from Linux, to show that it compiles and links. A Mac itself needs no toolchain file.
#
# zig has the compiler, Apple's headers and libSystem's symbols. Its own linker refuses Apple's list
# of exports, so LLVM's ld64.lld links. Both have to be on PATH, with LLVM's other tools. The
# environment's MACOS_PROCESSOR is arm64 or x86_64, and its MACOS_PREFIX has libc++ and zlib for that.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR $ENV{MACOS_PROCESSOR})
set(CMAKE_FIND_ROOT_PATH $ENV{MACOS_PREFIX})

find_program(ZIG zig REQUIRED)
find_program(CMAKE_LINKER ld64.lld REQUIRED)
foreach(tool IN ITEMS ar ranlib nm objdump strip)
  string(TOUPPER ${tool} name)
  find_program(CMAKE_${name} llvm-${tool} REQUIRED)
endforeach()
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool REQUIRED)

cmake_path(GET ZIG PARENT_PATH zig_bin)
set(zig_lib ${zig_bin}/../lib/zig)
# As in Apple's SDK, both names stand for one library.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/zig)
foreach(name IN ITEMS System m)
  file(CREATE_LINK ${zig_lib}/libc/darwin/libSystem.tbd ${CMAKE_BINARY_DIR}/zig/lib${name}.tbd SYMBOLIC)
endforeach()

set(options "--target=${CMAKE_SYSTEM_PROCESSOR}-apple-macos13.3 -nostdinc -Qunused-arguments \
  -D_LIBCPP_DISABLE_AVAILABILITY -stdlib++-isystem ${CMAKE_FIND_ROOT_PATH}/include/c++/v1 \
  -idirafter ${zig_lib}/include -idirafter ${zig_lib}/libc/include/any-macos-any \
  -idirafter ${CMAKE_FIND_ROOT_PATH}/include \
  -fuse-ld=lld --ld-path=${CMAKE_LINKER} -L${CMAKE_BINARY_DIR}/zig -L${CMAKE_FIND_ROOT_PATH}/lib")

# CMake and ccache expect a compiler to be one word.
foreach(language_and_mode IN ITEMS C=gcc CXX=g++)
  string(REGEX MATCH "(.+)=(.+)" _ ${language_and_mode})
  set(script ${CMAKE_BINARY_DIR}/zig/clang-${CMAKE_MATCH_1})
  file(CONFIGURE OUTPUT ${script}
       CONTENT "#!/bin/sh\nexec ${ZIG} clang --driver-mode=${CMAKE_MATCH_2} ${options} \"$@\"\n")
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(CMAKE_${CMAKE_MATCH_1}_COMPILER ${script})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/header_libraries.cmake)
