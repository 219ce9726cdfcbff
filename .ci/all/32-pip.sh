#!/usr/bin/env bash
# Installs the Python package in each of the three ways, and uses it from outside the checkout.
source .ci/common.sh
install_packages "${test_packages[@]}" git
use_conda_tools
install_peers
all_installed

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
find wheel -type f -not -path '*.dist-info/*' -not -path wheel/bin/lanemath -not -regex '.*\.\(py\|pyc\|typed\)' |
  diff - <(echo wheel/lanemath/liblanemath.so)
readelf --dynamic wheel/lanemath/liblanemath.so | grep -E 'NEEDED|PATH' >needs
if grep -vE '\[(libc|libm|libgcc_s|libstdc\+\+|libgomp|ld-linux-x86-64)\.so\.[0-9]+\]' needs; then
  echo "The wheel needs more than the C, C++ and OpenMP runtimes" >&2
  exit 1
fi

# Installed as a user does, it gives the command, and takes the place of ONNX Runtime.
/usr/bin/python3 -m venv --system-site-packages --without-pip user
env -u PYTHONPATH pip --python user/bin/python install "${options[@]}" lanemath-*.whl
cp "$root/examples/models/fashion_lstm.onnx" .
env -u PYTHONPATH user/bin/lanemath inspect fashion_lstm.onnx
env -u PYTHONPATH user/bin/python "$root/tests/packaging/archive/run_session.py" fashion_lstm.onnx

# Only here is PyTorch beside it.
"$peers/bin/python" -m pytest --quiet -p no:cacheprovider "$root/bindings/python/tests"
# Every peer is here, so a page that is skipped counts as a failure.
"$peers/bin/python" "$root/tests/manual/run_pages.py" python || exit 1
mypy --strict "$root/examples/python/classify.py"
