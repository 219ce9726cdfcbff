#!/usr/bin/env bash
# The tests under AddressSanitizer, LeakSanitizer and UBSan, with gcc and with clang. The clang
# build also fuzzes the checkpoint loader.
source .ci/common.sh

install_packages "${build_packages[@]}" ninja-build clang libomp-dev libclang-rt-dev libopenblas0-openmp

flags='-O0 -fsanitize=address,undefined -fno-sanitize-recover=all'
export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

# check C_COMPILER C++_COMPILER TESTS_LEFT_OUT [CMAKE OPTIONS]
check() {
  local build=build-$1-sanitizers
  CC=$1 CXX=$2 CFLAGS=$flags CXXFLAGS=$flags cmake -G Ninja -S . -B "$build" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=None "${@:4}"
  cmake --build "$build" --parallel "$(nproc)"
  ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --label-exclude example \
    --exclude-regex "$3"
}

# The longest tests take most of the time, so only gcc runs them, at one level.
check gcc g++ '(baseline|sse4|avx512.*)\.long'

# LLVM's OpenMP leaks whenever a team grows, and LeakSanitizer crashes on the thread-local storage
# of an unloaded library. The gcc run above needs neither exception.
export LSAN_OPTIONS=suppressions=$PWD/.ci/libomp.supp:print_suppressions=0
ASAN_OPTIONS+=:intercept_tls_get_addr=0
# The C programs need the sanitizers' C++ parts, for the library's sake.
export LDFLAGS='-fsanitize-link-c++-runtime -lstdc++'
# sse4 and avx512-core add little to their neighbours, and gcc has run them.
check clang clang++ 'sse4|avx512-core|\.long|^openblas|reload' -DLANEMATH_FUZZ=ON -DLANEMATH_WERROR=ON
