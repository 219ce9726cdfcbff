#!/usr/bin/env bash
# Installs the Python package in each of the three ways, and uses it from outside the checkout.
source .ci/common.sh

install_packages "${build_packages[@]}" dataset-fashion-mnist ninja-build git \
  python3-numpy python3-pytest
use_conda_tools
install_peers

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# With a fixed build folder and paths relative to the source, ccache compiles the library once.
export SKBUILD_BUILD_DIR=build-wheel SKBUILD_CMAKE_DEFINE=LANEMATH_WERROR=ON
options=(--quiet --no-build-isolation --no-deps --no-index)

pip wheel "${options[@]}" --wheel-dir "$scratch" .
pip install "${options[@]}" --target "$scratch/wheel" "$scratch"/lanemath-*-py3-none-linux_x86_64.whl
pip install "${options[@]}" --target "$scratch/folder" .
TMPDIR=$scratch CCACHE_BASEDIR=$scratch \
  pip install "${options[@]}" --target "$scratch/git" "git+file://$root"

cd "$scratch"
unset LANEMATH_LIBRARY
for way in folder git; do
  PYTHONPATH=$scratch/$way python -m lanemath | grep "$scratch/$way/lanemath/liblanemath.so"
done

# The wheel is complete, has nothing else, and needs only what runtime packages hold.
export PYTHONPATH=$scratch/wheel
ls wheel/lanemath/py.typed wheel/lanemath-*.dist-info/licenses/{LICENSE,THIRD_PARTY_NOTICES.md}
find wheel -type f -not -path '*.dist-info/*' -not -regex '.*\.\(py\|pyc\|typed\)' |
  diff - <(echo wheel/lanemath/liblanemath.so)
readelf --dynamic wheel/lanemath/liblanemath.so | grep -E 'NEEDED|PATH' >needs
if grep -vE '\[(libc|libm|libgcc_s|libstdc\+\+|libgomp|ld-linux-x86-64)\.so\.[0-9]+\]' needs; then
  echo "The wheel needs more than the C, C++ and OpenMP runtimes" >&2
  exit 1
fi

# The newest NumPy with PyTorch beside it, and Debian's, which is the oldest that the package supports.
for python in "$peers/bin/python" /usr/bin/python3; do
  "$python" -m pytest --quiet "$root/bindings/python/tests"
done
# Every peer is here, so a page that is skipped counts as a failure.
"$peers/bin/python" "$root/tests/manual/run_pages.py" python || exit 1
mypy --strict "$root/examples/python/classify.py"
