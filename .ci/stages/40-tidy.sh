#!/usr/bin/env bash
# clang-tidy on everything that build/ compiles; the kernels at the widest and the narrowest level.
source .ci/common.sh

install_packages clang-tidy libomp-dev jq
mkdir -p build/tidy
jq 'map(select(.command | test("LANEMATH_LEVEL=(sse4|avx2)|/plain_avx2") | not)
        | select(.file | test("cmake_pch") | not)
        | .command |= sub(" -include [^ ]*cmake_pch.hxx"; ""))' \
  build/compile_commands.json >build/tidy/compile_commands.json
jq --raw-output 'map(.file) | unique[]' build/tidy/compile_commands.json |
  xargs --delimiter='\n' --max-args=1 --max-procs="$(nproc)" \
    clang-tidy -p build/tidy --quiet --extra-arg=-fno-caret-diagnostics
