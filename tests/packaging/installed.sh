#!/usr/bin/env bash
# installed.sh BUILD_DIR: installs, moves the installed tree, and uses it in each way that the
# manual describes, to classify real images.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
examples=$here/../../examples
model=$examples/models/fashion_sru.safetensors
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$1" --prefix "$work/first" >/dev/null
mv first moved
libdir=$(dirname "$(find "$work/moved" -name liblanemath.so)")
test -f "$libdir/libCpuMathNative.so"

echo "--- find_package"
cmake -S "$here/consumer" -B consumer -DCMAKE_PREFIX_PATH="$work/moved" --log-level=WARNING
cmake --build consumer
consumer/classify_sru "$model"

echo "--- pkg-config, with the manual's programs"
PKG_CONFIG_PATH=$libdir/pkgconfig LD_LIBRARY_PATH=$libdir python3 -B "$here/../manual/run_pages.py" c

echo "--- dlopen"
consumer/train_mlp "$libdir/liblanemath.so.1"
