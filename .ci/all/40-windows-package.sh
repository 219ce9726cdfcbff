#!/usr/bin/env bash
# Runs the archive and the wheel for Windows under Wine, and the C++ tests at every level on the
# library that they hold. It follows the package stage.
source .ci/packages.sh
install_packages wine wine64
use_mingw
python=$cache/python-windows
conda_environment "$python" --platform win-64 python=3.11 numpy pip pytest
all_installed

# Packages that serve every platform were put where Linux would look for them.
cp --recursive --update "$python"/lib/python3.11/site-packages "$python/Lib"

start_wine
trap 'wineserver --kill; rm -rf "$scratch"' EXIT

echo "--- The C++ tests"
cmake -B build-windows-x64 -DBUILD_TESTING=ON --log-level=WARNING
cmake --build build-windows-x64
ctest --test-dir build-windows-x64 --exclude-regex '\.long$|caches'

echo "--- The archive"
build_against_archive windows-x64
WINEPATH=$scratch/archive/bin expect_sum wine c/run_model.exe

echo "--- The wheel"
cd "$scratch"
export WINEPATH=$python/Library/bin WINEDLLOVERRIDES=ucrtbase=n,b PYTHONPATH=Z:$scratch/wheel
# Python cannot start under Wine unless its three streams are pipes or a terminal.
windows_python() { true | wine "$python/python.exe" "$@" 2>&1 | cat; }
windows_python -m pip install --quiet --no-deps --no-index --target wheel "$dist"/*win_amd64.whl
expect_sum windows_python "$root/tests/packaging/archive/run_model.py"
windows_python -m pytest --quiet -p no:cacheprovider "$root/bindings/python/tests"
if [[ -d $recordings ]]; then
  windows_python "$recordings/run_models"
  windows_python "$recordings/run_graphs"
else
  echo "Skipped: the recorded models, since there is no $recordings"
fi
