#!/usr/bin/env bash
# Fails if an export of the baseline is gone, or if its signature or one of its structs has changed.
# After adding exports, run this file with --record to pin those too.
source .ci/common.sh

install_packages abigail-tools
baseline=capi/abi/liblanemath.abi

# Handles are opaque, so types from outside the public headers are left out.
abidw --headers-dir capi/include --drop-private-types --drop-undefined-syms --exported-interfaces-only \
  --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --short-locs --type-id-style hash \
  build/liblanemath.so >build/liblanemath.abi

compare() { abidiff --no-added-syms "$1" build/liblanemath.abi; }

[[ ! -f $baseline ]] || compare "$baseline"
[[ ${1:-} != --record ]] || cp build/liblanemath.abi "$baseline"

# The comparison has to notice a name that is gone, and a field that has moved.
for change in "s/DotU/DotV/g" "/name='lanemath_sru_io'/,/<\/class-decl>/s/offset-in-bits='64'/offset-in-bits='96'/"; do
  sed "$change" "$baseline" >build/changed.abi
  if compare build/changed.abi >/dev/null; then
    echo "abidiff did not notice $change" >&2
    exit 1
  fi
done
echo "The ABI matches $baseline"
