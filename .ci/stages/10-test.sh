#!/usr/bin/env bash
# Builds everything into build/, with warnings as errors, and runs the tests. Later stages use it.
source .ci/common.sh

install_packages "${build_packages[@]}" "${bench_packages[@]}" dataset-fashion-mnist ninja-build
CMAKE_GENERATOR=Ninja cmake -S . -B build -DLANEMATH_WERROR=ON -DLANEMATH_BENCHMARKS=ON \
  -DLANEMATH_ABI_INFO=ON
./run test --parallel "$(nproc)"
