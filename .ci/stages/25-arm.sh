#!/usr/bin/env bash
# Builds for 64-bit Arm, and runs some tests under qemu, as a CPU with NEON alone and as one with
# every extension.
source .ci/common.sh
install_packages g++-aarch64-linux-gnu qemu-user
all_installed

quick_build build-quick-arm 'api_tests dispatch_tests CpuMathNative' --toolchain cmake/toolchains/linux-arm64.cmake
ctest --test-dir build-quick-arm --tests-regex '^(dispatch|structure\.(isolation\.neon|exports.*))$'
for cpu in cortex-a53 max,pauth=off; do
  qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu $cpu build-quick-arm/tests/api_tests \
    "[core],[same_bits]$quick,[linear]$quick,[graph]$quick"
done
