#!/usr/bin/env bash
# clang-tidy, on the files and with the flags of build/.
source .ci/common.sh

install_packages clang-tidy libomp-dev
use_conda_tools
python .ci/tidy.py
