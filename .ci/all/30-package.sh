#!/usr/bin/env bash
# Makes the packages, checks what is in them, and runs a model with each one for Linux, on
# this machine's glibc and on 2.17. Those for Arm run under qemu.
source .ci/packages.sh
install_packages dataset-fashion-mnist unzip qemu-user libc6-arm64-cross
use_conda_tools
conda_environment "$cache/old-python" python=3.10 numpy=1.24 auditwheel
install_arm_python
all_installed

./run package
use_conda_compiler x86_64

echo "--- The binaries are stripped, name no folder of this machine, and have their notices"
for package in "$dist"/*.{whl,nupkg,zip} "$dist"/*-linux-*.tar.gz; do
  folder=$scratch/unpacked/${package##*/}
  mkdir -p "$folder"
  (cd "$folder" && cmake -E tar xf "$package")
  for notice in LICENSE THIRD_PARTY_NOTICES.md 'libgomp.txt|MinGW-w64.txt'; do
    find "$folder" | grep -E "/($notice)$" >/dev/null || { echo "$package lacks $notice" && exit 1; }
  done
done
if grep --recursive --files-with-matches -F -e "$root" -e "$cache" "$scratch/unpacked"; then
  echo "These hold a path of this machine" && exit 1
fi
while read -r library; do
  [[ $(nm "$library" 2>&1) == *'no symbols' ]] || { echo "$library is not stripped" && exit 1; }
done < <(find "$scratch/unpacked" -type f \( -name '*.so*' -o -name '*lanemath.dll' -o -name 'CpuMath*.dll' \))

# on_old_glibc PROGRAM ARGUMENTS...
on_old_glibc() {
  local glibc
  glibc=$("$compiler" -print-sysroot)/lib64
  patchelf --set-interpreter "$glibc/ld-2.17.so" --output "$1-on-old-glibc" "$1"
  LD_LIBRARY_PATH=$glibc "$1-on-old-glibc" "${@:2}"
}

echo "--- The archive"
build_against_archive linux-x64
expect_sum c/run_model
expect_sum on_old_glibc c/run_model

echo "--- The wheel, with the oldest Python and NumPy that it supports"
wheel=$(echo "$dist"/*manylinux*x86_64.whl)
"$cache/old-python/bin/auditwheel" show "$wheel" | tr '\n' ' ' | grep -F 'tag: "manylinux_2_17_x86_64"'
pip install --quiet --no-deps --no-index --target "$scratch/wheel" "$wheel"
run_model=("$cache/old-python/bin/python" "$root/tests/packaging/archive/run_model.py")
PYTHONPATH=wheel expect_sum "${run_model[@]}"
PYTHONPATH=wheel expect_sum on_old_glibc "${run_model[@]}"
(cd "$scratch" && PYTHONPATH=$scratch/wheel pytest --quiet -p no:cacheprovider "$root/bindings/python/tests")

echo "--- The source distribution"
# With the pip stage's folders, ccache has the library already.
TMPDIR=$scratch CCACHE_BASEDIR=$scratch SKBUILD_BUILD_DIR=build-wheel SKBUILD_CMAKE_DEFINE=LANEMATH_WERROR=ON \
  pip install --quiet --no-build-isolation --no-deps --no-index --no-cache-dir \
  --target "$scratch/source" "$dist"/lanemath-*.[0-9].tar.gz
PYTHONPATH=source expect_sum python "$root/tests/packaging/archive/run_model.py"

echo "--- The NuGet package"
bash bindings/dotnet/tests/package.sh "$dist"/*.nupkg /usr/share/datasets/fashion-mnist

echo "--- The archive and the wheel for Arm"
use_conda_compiler aarch64
rm -rf "${scratch:?}"/{archive,c}
build_against_archive linux-arm64
expect_sum qemu-aarch64 -L "$("$compiler" -print-sysroot)" c/run_model
wheel=$(echo "$dist"/*manylinux*aarch64.whl)
unzip -q "$wheel" -d "$scratch/arm-wheel"
PYTHONPATH=arm-wheel expect_sum \
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$arm_python" "$root/tests/packaging/archive/run_model.py"
unzip -p "$dist"/*.nupkg runtimes/linux-arm64/native/liblanemath.so | cmp - "$scratch/arm-wheel/lanemath/liblanemath.so"
