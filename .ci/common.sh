# What every stage starts with.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
source cmake/packages.sh

# The same build recurs in a user's project and in wheels. Paths count from the root, so that a
# checkout elsewhere is served too. The rest spares a pass of the preprocessor, and allows for
# precompiled headers.
install_packages ccache ninja-build "${build_packages[@]}"
export CXX=c++ CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=locale,pch_defines,time_macros
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=$CMAKE_BUILD_PARALLEL_LEVEL CTEST_OUTPUT_ON_FAILURE=1 PYTHONDONTWRITEBYTECODE=1

# Calls and models recorded from the original libraries, which are not part of the project.
recordings=$(realpath --canonicalize-missing "${LANEMATH_RECORDINGS:-../shared/conformance}")

# Tests that take seconds natively, and so minutes under an emulator.
quick='~[long]~[huge]'

# Every stage calls this once it has installed what it needs, so that .ci/run can do that early.
all_installed() {
  [[ ! ${ONLY_INSTALL:-} ]] || exit 0
}

# skip REASON: ends a stage that cannot run here. One that leaves out only a part prints a line that
# starts in the same way, and the summary repeats it.
skip() {
  echo "Skipped: $1"
  exit 77
}

# quick_build FOLDER TARGETS [CMAKE OPTIONS]: for what is checked, and never shipped or timed. It is
# not optimized, and the sources of a folder are compiled as one, which takes a third of the time.
# Files that fail so, perhaps only because two use one private name, are compiled apart for the
# rest of this run.
quick_build() {
  local folder=$1 log=$1/build.log list=build/ci/apart targets apart
  read -ra targets <<<"$2"
  mkdir -p build/ci && touch $list
  for (( ; ; )); do
    apart=$(sort -u $list | paste -sd';')
    cmake -S . -B "$folder" --log-level=WARNING --no-warn-unused-cli -DCMAKE_BUILD_TYPE=None -DLANEMATH_WERROR=ON \
      -DCMAKE_PROJECT_lanemath_INCLUDE="$PWD/.ci/join_sources.cmake" -DAPART="$apart" "${@:3}" >/dev/null
    ! cmake --build "$folder" --target "${targets[@]}" -- -k 0 --quiet >"$log" || return 0
    sed "s|$PWD/||g" "$log" | grep -oP '\b[a-z]+/[\w/]+\.cpp(?=:\d)' >>$list || true
    [[ $(sort -u $list | paste -sd';') != "$apart" ]] || { cat "$log" && return 1; }
  done
}

# Python with the onnx package and ONNX Runtime, which are far lighter than the other peers.
onnx_python=$cache/onnx/bin/python
install_onnx() {
  conda_environment "$cache/onnx" python=3.12 numpy pytest onnx=1.21 onnxruntime
}

# Has Python use the package and the library in this tree.
use_built_package() {
  export PYTHONPATH=$PWD/bindings/python LANEMATH_LIBRARY=$PWD/build/liblanemath.so
}

# Starts Wine's services, which would otherwise start with each test and hold its output open. The
# caller ends them, with `wineserver --kill`.
start_wine() {
  export WINEPREFIX=$cache/wine WINEDEBUG=-all
  mkdir -p "$WINEPREFIX"
  wineserver --persistent
  wine winecfg -v win10 &>/dev/null
}
