#!/usr/bin/env bash
# wasm.sh package | web [PORT] | bench [FILTER] | install | check
#
# What ./run and CI do for WebAssembly. It builds into build-wasm/, with Emscripten from
# conda-forge and the tools that bindings/js/package.json names.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh

build=$PWD/build-wasm
js=$PWD/bindings/js
tarball=$PWD/build/dist/lanemath-$version.tgz

# Last, so that the system's own Node and Python come first. The binaryen that comes with this
# Emscripten is too old for it.
export PATH=$PATH:$cache/emscripten/bin EM_BINARYEN_ROOT=$js/node_modules/binaryen
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

wasm_install() {
  install_packages cmake ninja-build python3 nlohmann-json3-dev libprotozero-dev
  conda_environment "$cache/emscripten" emscripten=4.0.9
  if [[ ! $js/node_modules/.package-lock.json -nt $js/package-lock.json ]]; then
    npm ci --prefix "$js" --ignore-scripts
  fi
}

compile() {
  wasm_install
  cmake -G Ninja -S . -B "$build" --toolchain cmake/toolchains/wasm.cmake --log-level=WARNING "$@"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  (cd "$js" && node pack.js "$build" "$version" "$(em-config EMSCRIPTEN_ROOT)")
}

wasm_package() {
  compile "$@"
  mkdir -p "${tarball%/*}"
  npm pack "$build/npm" --pack-destination "${tarball%/*}"
}

# The tests and the benchmark import the package as a user does.
use_package() {
  wasm_package "$@"
  npm install --prefix "$js" --no-save --ignore-scripts --offline "$tarball"
}

wasm_web() {
  compile
  python3 -m http.server --bind 127.0.0.1 --directory "$build/page" "${1:-8000}"
}

wasm_bench() {
  use_package
  npm install --prefix "$js/bench" --no-package-lock --ignore-scripts
  node "$js/bench/race.js" "$@"
}

wasm_check() {
  use_package -DLANEMATH_WERROR=ON
  npm run --prefix "$js" lint
  npm test --prefix "$js"
}

"wasm_$1" "${@:2}"
