#!/usr/bin/env bash
# The tests that compare Lanemath with ONNX Runtime, which Debian lacks.
source .ci/common.sh
install_onnx
all_installed

use_built_package
LANEMATH_RECORDINGS=$recordings "$onnx_python" -m pytest --quiet -p no:cacheprovider bindings/python/tests tests/graphs
