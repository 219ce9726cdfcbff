#!/usr/bin/env bash
# clang-tidy, on the library, the tests, the examples and the benchmarks. From version 22 it does not
# search the system's headers, which halves its time.
source .ci/common.sh
install_packages clang-tidy-22 libomp-dev "${bench_packages[@]}"
use_conda_tools
all_installed

cmake -S . -B build-tidy -DLANEMATH_BENCHMARKS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
  -DCMAKE_UNITY_BUILD=OFF --log-level=WARNING
python .ci/tidy.py build-tidy
