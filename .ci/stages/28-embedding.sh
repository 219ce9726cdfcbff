#!/usr/bin/env bash
# Builds the library inside a user's project, as a static one too and without the classic exports.
# The flags are those of build/, so ccache has every object.
source .ci/packages.sh
all_installed

# check_plugin BUILD [CMAKE OPTIONS]
check_plugin() {
  cmake -S tests/packaging/plugin -B "$1" -DCMAKE_BUILD_TYPE=Release --log-level=WARNING "${@:2}"
  cmake --build "$1" -- --quiet
  expect_sum "$1/host"
  if { nm --dynamic "$1/libplugin.so" && readelf --dynamic "$1/libplugin.so"; } | grep -E ' lanemath_|liblanemath'; then
    echo "The plug-in should neither export Lanemath nor import it" && exit 1
  fi
}

check_plugin "$root/build-plugin" -DLANEMATH_SOURCE="$root" -DLANEMATH_WERROR=ON -DLANEMATH_ABI_INFO=ON
cmake --install build-plugin --prefix "$scratch/installed" --strip >/dev/null
check_plugin "$scratch/plugin" -DCMAKE_PREFIX_PATH="$scratch/installed"

library=$(find "$scratch/installed" -name liblanemath.so)
PYTHONPATH=tools/declarations python3 tests/structure/check_exports.py "$library" lanemath.h

strip -o "$scratch/liblanemath.so" build/liblanemath.so
strip -o "$scratch/libplugin.so" build-plugin/libplugin.so
echo "Stripped: the whole library, that without the classic exports, and the plug-in"
du --dereference --apparent-size "$scratch/liblanemath.so" "$library" "$scratch/libplugin.so"
