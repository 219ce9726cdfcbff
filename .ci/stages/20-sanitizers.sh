#!/usr/bin/env bash
# The tests under AddressSanitizer, LeakSanitizer and UBSan, and a short run of the fuzzers. The
# build is as near to a Mac's as Linux allows: clang, libc++, no OpenMP, and waits without futexes.
source .ci/common.sh
install_packages clang-19 libclang-rt-19-dev libc++-19-dev libc++abi-19-dev llvm-19
all_installed

flags='-fsanitize=address,undefined -fno-sanitize-recover=all'
CC=clang-19 CXX=clang++-19 CFLAGS=$flags CXXFLAGS="$flags -stdlib=libc++" \
  quick_build build-sanitizers 'api_tests dispatch_tests tests/fuzz/all' \
  -DLANEMATH_FUZZ=ON -DLANEMATH_THREADS=plain -DLANEMATH_FUTEXES=OFF

# Catch2's main is not instrumented, which libc++'s marks on vectors cannot bear.
export ASAN_OPTIONS=allocator_may_return_null=1:detect_container_overflow=0 UBSAN_OPTIONS=print_stacktrace=1
# The narrowest level, and the best one in the smallest blocks. `all` has the others, and the long tests.
LANEMATH_ISA=baseline build-sanitizers/tests/api_tests "$quick"
LANEMATH_CACHE_KIB=32,256 build-sanitizers/tests/api_tests "$quick"
ctest --test-dir build-sanitizers --tests-regex '^(dispatch|fuzz\..*)$'
