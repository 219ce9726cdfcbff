#!/usr/bin/env bash
# Runs an optimized build for 64-bit Arm under qemu, as a CPU with NEON alone, one with dotprod and
# one with everything.
source .ci/common.sh
install_packages g++-aarch64-linux-gnu qemu-user llvm-19 clang-14
install_arm_python
all_installed

cmake -S . -B build/arm --toolchain cmake/toolchains/linux-arm64.cmake -DLANEMATH_WERROR=ON \
  --log-level=WARNING
cmake --build build/arm --target api_tests dispatch_tests bare_host CpuMathNative
ctest --test-dir build/arm --tests-regex 'structure\.(isolation\.neon$|exports)'
python3 tools/estimate_arm.py build/arm

# The oldest clang that is supported has to accept the inline assembly for dotprod and bf16.
clang++-14 --target=aarch64-linux-gnu -march=armv8-a -std=c++20 -DLANEMATH_LEVEL=neon -I. \
  -c kernels/gemm/precision.cpp -o build/arm/precision-clang-14.o

export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export PYTHONPATH=bindings/python LANEMATH_LIBRARY=build/arm/liblanemath.so
export arm_python recordings

# expect_level LEVEL EXTENSION...
expect_level() {
  local level
  level=$(qemu-aarch64 build/arm/tests/guest/bare_host build/arm/liblanemath.so level)
  echo "gets $level"
  [[ $level == "$*" ]] || { echo "It should get $*" && return 1; }
}

# catch PROGRAM [TESTS]
catch() { qemu-aarch64 "build/arm/tests/$1" "${@:2}"; }

# replay SCRIPT [ARGUMENTS...]
replay() {
  if [[ -d $recordings ]]; then
    qemu-aarch64 "$arm_python" "$recordings/$1" "${@:2}"
  else
    echo "Skipped: $1, since there is no $recordings"
  fi
}
export -f expect_level catch replay

# The oldest CPU runs everything, so that an instruction it lacks cannot hide. Extensions change only
# the products of layers, so the others run the tests of those. ChkAvx was recorded with AVX.
layers="[linear]$quick,[recurrent]$quick,[rnn]$quick,[sru]$quick,[graph]$quick,[same_bits]"
# shellcheck disable=SC2016
xargs --delimiter='\n' --max-args=1 --max-procs="$(nproc)" bash -euo pipefail -c \
  'read -ra job <<<"$0"; QEMU_CPU=${job[0]} "${job[@]:1}" 2>&1 | sed "/^=*$/d; s/^/${job[0]}: /"' <<JOBS
cortex-a53 expect_level neon
neoverse-n1 expect_level neon dotprod
max,pauth=off expect_level neon dotprod bf16
cortex-a53 catch api_tests $quick
cortex-a53 catch dispatch_tests
neoverse-n1 catch api_tests $layers
max,pauth=off catch api_tests $layers
cortex-a53 replay run build/arm/liblanemath.so --only ^(?!ChkAvx)
cortex-a53 replay run_models
neoverse-n1 replay run_models
max,pauth=off replay run_models
cortex-a53 replay run_graphs
JOBS
