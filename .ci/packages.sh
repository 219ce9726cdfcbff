# What the scripts that try the packages in build/dist/ share. They work in a folder outside the checkout.
# shellcheck shell=bash
source .ci/common.sh

root=$PWD
dist=$root/build/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp examples/models/fashion_sru.safetensors "$scratch/modèle 模型.safetensors"
unset LANEMATH_LIBRARY PYTHONPATH
export LC_ALL=C.UTF-8

# expect_sum COMMAND...: it runs a program from tests/packaging/archive/, whose answer is checked.
expect_sum() {
  local printed
  printed=$(cd "$scratch" && "$@")
  echo "$printed"
  [[ $printed == *"sum -9087"* ]]
}

# build_against_archive PLATFORM: unpacks it as $scratch/archive, and builds $scratch/c/run_model.
build_against_archive() {
  (cd "$scratch" && cmake -E tar xf "$dist"/lanemath-*-"$1".* && mv lanemath-*-"$1" archive)
  cmake -S tests/packaging/archive -B "$scratch/c" --toolchain "$root/cmake/toolchains/$1.cmake" \
    -Dlanemath_DIR="$scratch/archive/lib/cmake/lanemath" --log-level=WARNING
  cmake --build "$scratch/c"
}
