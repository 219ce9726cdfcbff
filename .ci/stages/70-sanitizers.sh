#!/usr/bin/env bash
# The tests under AddressSanitizer, LeakSanitizer and UBSan, and a short run of the fuzzers. This is
# also the build with clang, and so with LLVM's OpenMP.
source .ci/common.sh

install_packages "${build_packages[@]}" ninja-build clang libomp-dev libclang-rt-dev libopenblas0-openmp

build='build-sanitizers'
flags='-O0 -fsanitize=address,undefined -fno-sanitize-recover=all'
# The C programs need the sanitizers' C++ parts, for the library's sake.
CC=clang CXX=clang++ CFLAGS=$flags CXXFLAGS=$flags LDFLAGS='-fsanitize-link-c++-runtime -lstdc++' \
  cmake -G Ninja -S . -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DLANEMATH_FUZZ=ON -DLANEMATH_WERROR=ON
cmake --build "$build" --parallel "$(nproc)" -- -k 0

# LLVM's OpenMP leaks whenever a team grows, and LeakSanitizer crashes on the thread-local storage
# of an unloaded library, so the tests that load libraries are left to the plain build.
export LSAN_OPTIONS=suppressions=$PWD/.ci/libomp.supp:print_suppressions=0
export ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0
export UBSAN_OPTIONS=print_stacktrace=1

# The longest tests take most of the time, so they run once: at the best level, in the smallest blocks.
ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --label-exclude example \
  --exclude-regex '\.long|caches\.128|^openblas|reload'
