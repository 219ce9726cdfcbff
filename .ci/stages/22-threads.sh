#!/usr/bin/env bash
# The workers, and every test that speaks of threads, under ThreadSanitizer and both policies. The
# build has no OpenMP, whose own synchronization the sanitizer cannot see.
source .ci/common.sh
install_packages clang-19 libclang-rt-19-dev llvm-19
all_installed

CC=clang-19 CXX=clang++-19 CFLAGS=-fsanitize=thread CXXFLAGS=-fsanitize=thread \
  quick_build build-threads 'api_tests dispatch_tests' -DLANEMATH_THREADS=plain

export TSAN_OPTIONS=halt_on_error=1
build-threads/tests/dispatch_tests
for policy in fixed default; do
  LANEMATH_THREAD_POLICY=$policy build-threads/tests/api_tests '*thread*'
done
