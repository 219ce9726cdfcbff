#!/usr/bin/env bash
# Replays the calls and models recorded from the original libraries, if they are beside the tree.
source .ci/common.sh

[[ -d $recordings ]] || skip "there is no $recordings"
use_conda_tools
export PYTHONPATH=bindings/python LANEMATH_LIBRARY=build/liblanemath.so PYTHONDONTWRITEBYTECODE=1

# replay RECORDINGS LEVEL
replay() {
  local recordings=$1
  export LANEMATH_ISA=$2
  if [[ $2 != "$(python3 -c 'import lanemath; print(lanemath.isa())')"* ]]; then
    echo "skipped: this CPU cannot run it"
    return
  fi
  python3 "$recordings/run" build/liblanemath.so
  python3 "$recordings/run" build/libCpuMathNative.so "$recordings/cpumath.jsonl"
  python3 tests/conformance/replay_sru_models.py build/liblanemath.so "$recordings/sru_models"
  python3 "$recordings/run_models"
}
export -f replay

# shellcheck disable=SC2016
printf '%s\n' baseline sse4 avx2 avx512-core avx512 | xargs --max-args=1 --max-procs="$(nproc)" \
  bash -euo pipefail -c 'replay "$0" "$1" | sed "s/^/$1: /"' "$recordings"

public=$recordings/models/public
python3 tests/conformance/dtln_precision.py "$public/dtln_pytorch/model.pth" "$public/gtcrn/mix.wav"
