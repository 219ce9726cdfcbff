#!/usr/bin/env bash
# What the sanitizers stage leaves out: every level, and with OpenMP the tests of the library as a
# guest. This is also the build with Debian's own clang, and so with LLVM's OpenMP.
source .ci/common.sh
install_packages clang libomp-dev libclang-rt-dev libopenblas0-openmp
all_installed

flags='-fsanitize=address,undefined -fno-sanitize-recover=all'
# The C programs need the sanitizers' C++ parts, for the library's sake.
CC=clang CXX=clang++ CFLAGS=$flags CXXFLAGS=$flags LDFLAGS='-fsanitize-link-c++-runtime -lstdc++' \
  quick_build build-sanitizers-openmp all

# LLVM's OpenMP leaks whenever a team grows, and LeakSanitizer crashes on the thread-local storage
# of an unloaded library, so the tests that load libraries are left to the plain build.
export LSAN_OPTIONS=suppressions=$PWD/.ci/all/libomp.supp:print_suppressions=0
export ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0 UBSAN_OPTIONS=print_stacktrace=1
ctest --test-dir build-sanitizers-openmp --label-exclude example \
  --exclude-regex '\.long|caches|default_policy|^openblas|reload'
