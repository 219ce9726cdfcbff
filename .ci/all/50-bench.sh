#!/usr/bin/env bash
# Shows that the scoreboard works. No time is judged here.
source .ci/common.sh
install_packages "${bench_packages[@]}"
use_conda_tools
install_graph_peers
all_installed

PYTHONPATH=bench pytest --quiet tests/bench
./run bench 'AddScaleU 12/|-odd/.* 50x2x|padded.* 50x16x|stream-python|threads/sru 24x' --rounds 1 \
  --against build/libCpuMathNative.so --output build/scoreboard-check
./run bench graphs --rounds 1 --output build/scoreboard-check
