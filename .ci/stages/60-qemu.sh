#!/usr/bin/env bash
# Runs build/ on emulated CPUs: each must get the right level, and pass the tests.
source .ci/common.sh

install_packages qemu-user

# check CPU LEVEL
check() {
  local emulate=(qemu-x86_64 -cpu "$1,check=off") level
  level=$("${emulate[@]}" build/tests/guest/bare_host build/liblanemath.so level)
  echo "$1 gets $level"
  [[ $level == "$2" ]] || { echo "It should get $2" && return 1; }
  "${emulate[@]}" build/tests/api_tests '~[huge]' | sed "/^=*$/d; s/^/$1: /"
}
export -f check

# shellcheck disable=SC2016
xargs --max-args=2 --max-procs="$(nproc)" bash -euo pipefail -c 'check "$0" "$1"' <<CPUS
Haswell avx2
qemu64 baseline
Nehalem sse4
SandyBridge sse4
Haswell,-xsave sse4
Haswell,-fma sse4
CPUS
