#!/usr/bin/env bash
# The tests under AddressSanitizer, LeakSanitizer and UBSan, with gcc and with clang. The clang
# build also fuzzes the checkpoint loader.
source .ci/common.sh

install_packages "${build_packages[@]}" ninja-build clang libomp-dev libclang-rt-dev libopenblas0-openmp

flags='-O0 -fsanitize=address,undefined -fno-sanitize-recover=all'
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

# check C_COMPILER C++_COMPILER [CMAKE OPTIONS]
check() {
  local build=build-$1-sanitizers
  CC=$1 CXX=$2 CFLAGS=$flags CXXFLAGS=$flags cmake -G Ninja -S . -B "$build" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=None "${@:3}"
  cmake --build "$build" --parallel "$(nproc)"
  ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --label-exclude example
}

check gcc g++
# The C programs need the sanitizers' C++ parts, for the library's sake.
LDFLAGS='-fsanitize-link-c++-runtime -lstdc++' check clang clang++ -DLANEMATH_FUZZ=ON -DLANEMATH_WERROR=ON
