#!/usr/bin/env bash
# package.sh [PLATFORM...] is `./run package`. It writes the packages for those platforms, or for
# all, to build/dist/. Each platform is compiled once, into build-PLATFORM/.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/packages.sh

# A platform is a file in cmake/toolchains/ and a row here: its name in .NET and on wheels, and the
# function that installs its compiler and sets $compiler.
declare -A platforms=(
  [linux-x64]="linux-x64 manylinux_2_17_x86_64 use_conda_compiler x86_64"
  [linux-arm64]="linux-arm64 manylinux_2_17_aarch64 use_conda_compiler aarch64"
  [windows-x64]="win-x64 win_amd64 use_mingw"
)

dist=$PWD/build/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# build PLATFORM TREE: compiles, and installs into the tree.
build() {
  cmake -G Ninja -S . -B "build-$1" --toolchain "cmake/toolchains/$1.cmake" --log-level=WARNING \
    --no-warn-unused-cli -DBUILD_TESTING=OFF -DCMAKE_INSTALL_LIBDIR=lib
  cmake --build "build-$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  cmake --install "build-$1" --prefix "$2" --strip >/dev/null
}

# conda_package_of FILE: for a file of the compiler's environment.
conda_package_of() {
  local environment path
  environment=$(realpath "$("$compiler" -print-sysroot)/../..")
  path=$(realpath --relative-to="$environment" "$1")
  basename "$(grep --files-with-matches -F "\"$path\"" "$environment"/conda-meta/*.json)" .json
}

# Each finish_SYSTEM TREE FOLDER completes an installed tree, and fills the folder with what a
# binding has to carry.

# libgomp cannot be linked statically. Our copy gets a name of its own, so that it neither takes the
# place of the host's nor gives way to an older one.
finish_linux() {
  local lib=$1/lib openmp=libgomp-lanemath.so.1
  cp "$("$compiler" -print-file-name=libgomp.so.1)" "$lib/$openmp"
  "${compiler%g++}strip" "$lib/$openmp"
  patchelf --set-soname $openmp "$lib/$openmp"
  patchelf --replace-needed libgomp.so.1 $openmp "$lib/liblanemath.so.$version"
  # The compiler has put its own folder there. This overwrites it, where removing it would not.
  for library in $openmp "liblanemath.so.$version" libCpuMathNative.so; do
    # shellcheck disable=SC2016
    patchelf --set-rpath '$ORIGIN' "$lib/$library"
  done
  cp --dereference "$lib/liblanemath.so" "$lib/$openmp" "$2"

  local release
  release=$(conda_package_of "$("$compiler" -print-file-name=libgomp.so.1)")
  printf '%s\n\n' "$openmp is GCC's libgomp: conda-forge's build $release, stripped and renamed." \
    "Its source is at https://gcc.gnu.org/releases.html. Its licence follows, and" \
    "THIRD_PARTY_NOTICES.md has the GCC Runtime Library Exception to it." |
    cat - /usr/share/common-licenses/GPL-3 >"$1/share/doc/lanemath/libgomp.txt"
}

finish_windows() {
  cp /usr/share/doc/mingw-w64-common/copyright "$1/share/doc/lanemath/MinGW-w64.txt"
  cp "$1/bin/lanemath.dll" "$2"
}

# pack_wheel TAG LIBRARIES NOTICES: adds them to a wheel of the Python files alone.
pack_wheel() {
  local wheel=$work/wheel/lanemath-$version
  rm -rf "$work/wheel"
  python -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$work/wheel" \
    -C wheel.cmake=false -C wheel.platlib=true -C "wheel.tags=py3-none-$1" .
  python -m wheel unpack --dest "$work/wheel" "$work"/wheel/*.whl >/dev/null
  cp "$2"/* "$wheel/lanemath"
  cp "$3"/* "$wheel/lanemath-$version.dist-info/licenses"
  python -m wheel pack --dest-dir "$dist" "$wheel" >/dev/null
}

package() {
  local platform=$1 system=${1%-*} dotnet_name wheel_tag use_compiler
  read -r dotnet_name wheel_tag use_compiler <<<"${platforms[$1]:?is not one of ${!platforms[*]} wasm}"
  local name=lanemath-$version-$platform
  local tree=$work/$name libraries=$work/nuget/runtimes/$dotnet_name/native
  local notices=$tree/share/doc/lanemath

  $use_compiler
  build "$platform" "$tree"
  mkdir -p "$libraries" "$work/nuget/licenses"
  "finish_$system" "$tree" "$libraries"
  pack_wheel "$wheel_tag" "$libraries" "$notices"
  cp "$notices"/*.txt "$work/nuget/licenses"

  if [[ $system == windows ]]; then
    (cd "$work" && zip --quiet --recurse-paths "$dist/$name.zip" "$name")
    # Windows ignores case, and Lanemath.dll is the assembly beside it.
    mv "$libraries/lanemath.dll" "$libraries/liblanemath.dll"
  else
    tar --create --gzip --owner=0 --group=0 --file "$dist/$name.tar.gz" --directory "$work" "$name"
  fi
}

# The npm package has no part in the wheels or the NuGet package.
if [[ $* == wasm ]]; then
  bash tools/wasm.sh package
  exit
fi

install_packages "${build_packages[@]}" ninja-build patchelf zip
use_conda_tools
rm -rf "$dist"
mkdir -p "$dist"
(($#)) || set -- "${!platforms[@]}" wasm
for platform; do
  case $platform in
    wasm) bash tools/wasm.sh package ;;
    *) (package "$platform") ;; # each with only its own compiler on PATH
  esac
done

python -c 'import sys, scikit_build_core.build as build; build.build_sdist(sys.argv[1])' "$dist"
dotnet pack bindings/dotnet/Lanemath --disable-build-servers --nologo --verbosity quiet \
  --artifacts-path "$work/dotnet" --output "$dist" -p:PlatformFiles="$work/nuget"
ls -sh1 "$dist"
