#!/usr/bin/env bash
# Builds for Windows, and runs the quick tests under Wine at the best level.
source .ci/common.sh
install_packages wine wine64
use_mingw
all_installed

quick_build build-quick-windows 'api_tests dispatch_tests tests/windows/all tests/structure/all' \
  --toolchain cmake/toolchains/windows-x64.cmake -DCMAKE_CXX_FLAGS=-Wa,-mbig-obj
start_wine
trap 'wineserver --kill' EXIT
wine build-quick-windows/api_tests.exe "$quick"
ctest --test-dir build-quick-windows --tests-regex '^(dispatch|windows\.|structure\.)'
