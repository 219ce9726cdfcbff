#!/usr/bin/env bash
# Builds the library and its tests into build/ as a user does, with warnings as errors. The stages
# that need an optimized library for this machine use that one.
source .ci/common.sh
all_installed

cmake -S . -B build -DLANEMATH_WERROR=ON -DLANEMATH_ABI_INFO=ON --log-level=WARNING
cmake --build build
