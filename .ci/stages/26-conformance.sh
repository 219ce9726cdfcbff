#!/usr/bin/env bash
# Replays the calls, models and graphs recorded from the original libraries, if they are beside the
# tree, and runs ONNX's own tests of its operators and the examples that need a public model.
source .ci/common.sh
[[ -d $recordings ]] || skip "there is no $recordings"
install_onnx
use_conda_tools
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

# detect_voice COMMAND...
detect_voice() {
  python tests/conformance/voice_activity.py "$recordings/models/public/gtcrn/mix.wav" \
    "$@" "$recordings/graphs/silero_vad/model.onnx"
}
detect_voice build/examples/detect_voice

# A cache of its own, since NuGet would take an earlier package of this version for the new one.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export NUGET_PACKAGES=$work/cache
options=(--configuration Release --disable-build-servers --verbosity quiet --artifacts-path "$work/artifacts")
dotnet pack bindings/dotnet/Lanemath "${options[@]}" --output "$work/feed"
dotnet build examples/dotnet/DetectVoice "${options[@]}" --source "$work/feed" --output "$work/app"
detect_voice dotnet "$work/app/DetectVoice.dll"
