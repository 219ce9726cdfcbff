#!/usr/bin/env bash
# Builds the npm package and the page, lints their TypeScript, and tests them in Node and Chromium.
source .ci/common.sh
install_packages chromium dataset-fashion-mnist
bash tools/wasm.sh install
all_installed

bash tools/wasm.sh check
