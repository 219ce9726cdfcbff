#!/usr/bin/env bash
# old_headers.sh LIBRARY_DIR: a program compiled against a release's headers gets the same from
# today's library as one compiled against today's.
set -euo pipefail

releases=(0feedda 6d8cb6e) # 1.0.0 and 1.1.0
here=$(dirname "$(readlink -f "$0")")
root=$here/../..
library_dir=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run_with TREE
run_with() {
  "$CC" -std=c99 -Wall -Werror -I "$1/capi/include" "$here/old_caller.c" -o "$work/caller" \
    -L "$library_dir" -llanemath
  LD_LIBRARY_PATH=$library_dir "$work/caller" "$root/examples/models/fashion_sru.safetensors"
}
run_with "$root" | tee "$work/today"
grep -q '^SRU: 128 units, precision 1' "$work/today"
grep -qx 'Linear: 2 inputs, activation 1' "$work/today"
grep -qx 'SGD: 0.5' "$work/today"

for release in "${releases[@]}"; do
  if ! git -C "$root" archive --prefix "$release/" --output "$work/release.tar" "$release" capi/include; then
    echo "Skipped: the released headers come from git's history, which is not here"
    exit 77
  fi
  tar -xf "$work/release.tar" -C "$work"
  run_with "$work/$release" | diff "$work/today" -
done
