#!/usr/bin/env bash
# Builds the library inside a user's project, and classifies real images with it.
source .ci/common.sh

install_packages "${build_packages[@]}" dataset-fashion-mnist ninja-build
cmake -G Ninja -S tests/packaging/consumer -B build-consumer -DLANEMATH_SOURCE="$PWD" \
  -DCMAKE_BUILD_TYPE=Release -DLANEMATH_WERROR=ON --log-level=WARNING
cmake --build build-consumer --target classify_sru
build-consumer/classify_sru examples/models/fashion_sru.safetensors
