#!/usr/bin/env bash
# Compiles and links for both kinds of Mac, and checks the exports. Nothing here can run the result.
source .ci/common.sh
install_packages lld-19 llvm-19
conda_environment "$cache/zig" zig=0.15
# What a Mac and Homebrew would supply. This libc++ is that of Xcode 15.
conda_environment "$cache/macos-arm64" --platform osx-arm64 libcxx=16 llvm-openmp zlib
conda_environment "$cache/macos-x86_64" --platform osx-64 libcxx=16 llvm-openmp zlib
all_installed

# The compiler is a script, which each build writes anew.
export CCACHE_COMPILERCHECK=content

# check PROCESSOR TARGETS [CMAKE OPTIONS]
check() {
  PATH=$PATH:$cache/zig/bin:/usr/lib/llvm-19/bin MACOS_PROCESSOR=$1 MACOS_PREFIX=$cache/macos-$1 \
    quick_build "build-macos-$1" "$2" --toolchain cmake/toolchains/macos.cmake "${@:3}"
  ctest --test-dir "build-macos-$1" --tests-regex '^structure\.(exports|isolation\.[a-z0-9]+$)'
}

check arm64 'CpuMathNative api_tests dispatch_tests examples/all'
check x86_64 'lanemath CpuMathNative' -DLANEMATH_THREADS=openmp
