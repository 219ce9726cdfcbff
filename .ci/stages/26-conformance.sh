#!/usr/bin/env bash
# Replays the calls, models and graphs recorded from the original libraries, if they are beside the
# tree, and runs ONNX's own tests of its operators.
source .ci/common.sh
[[ -d $recordings ]] || skip "there is no $recordings"
install_onnx
all_installed

use_built_package
PATH=${onnx_python%/*}:$PATH

# replay RECORDINGS LEVEL
replay() {
  local recordings=$1
  export LANEMATH_ISA=$2
  if [[ $2 != "$(python -c 'import lanemath; print(lanemath.isa())')"* ]]; then
    echo "Skipped: this CPU cannot run it"
    return
  fi
  python "$recordings/run" build/liblanemath.so
  python "$recordings/run" build/libCpuMathNative.so "$recordings/cpumath.jsonl"
  python tests/conformance/replay_sru_models.py build/liblanemath.so "$recordings/sru_models"
  python "$recordings/run_models"
  python "$recordings/run_graphs"
}
export -f replay

# shellcheck disable=SC2016
printf '%s\n' baseline sse4 avx2 avx512-core avx512 | xargs --max-args=1 --max-procs="$(nproc)" \
  bash -euo pipefail -c 'replay "$0" "$1" | sed "s/^/$1: /"' "$recordings"

python "$recordings/run_operators"
python tests/conformance/beside_onnxruntime.py "$recordings/graphs"
python tests/conformance/speech_models.py "$recordings"
