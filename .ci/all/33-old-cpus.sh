#!/usr/bin/env bash
# Runs build/ on emulated CPUs: each must get the right level, and pass the tests.
source .ci/common.sh
install_packages qemu-user
all_installed

# check CPU LEVEL TESTS
check() {
  local emulate=(qemu-x86_64 -cpu "$1,check=off") level
  level=$("${emulate[@]}" build/tests/guest/bare_host build/liblanemath.so level)
  echo "$1 gets $level"
  [[ $level == "$2" ]] || { echo "It should get $2" && return 1; }
  "${emulate[@]}" build/tests/api_tests "$3" | sed "/^=*$/d; s/^/$1: /"
}
export -f check

# The longest tests take half of the time, so only one CPU runs them. The last three get Nehalem's
# code, and have all of its instructions, so only the choice of level can go wrong there.
# shellcheck disable=SC2016
xargs --max-args=3 --max-procs="$(nproc)" bash -euo pipefail -c 'check "$0" "$1" "$2"' <<CPUS
Haswell avx2 ~[huge]
qemu64 baseline ~[huge]~[long]
Nehalem sse4 ~[huge]~[long]
SandyBridge sse4 [cpu],[core],[activation]~[long]~[huge]
Haswell,-xsave sse4 [cpu],[core],[activation]~[long]~[huge]
Haswell,-fma sse4 [cpu],[core],[activation]~[long]~[huge]
CPUS
