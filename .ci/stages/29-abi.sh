#!/usr/bin/env bash
# Fails if an export of a baseline in capi/abi/ is gone, or if its signature or one of its structs
# has changed. Each release has a baseline; --record writes that of the release in the making.
source .ci/common.sh
install_packages abigail-tools
all_installed

current=build/liblanemath.abi

# Handles are opaque, so types from outside the public headers are left out.
abidw --headers-dir capi/include --drop-private-types --drop-undefined-syms --exported-interfaces-only \
  --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --short-locs --type-id-style hash \
  build/liblanemath.so >$current

for baseline in capi/abi/*.abi; do
  python3 tools/compare_abi.py "$baseline" $current
  echo "The ABI matches $baseline"
done
[[ ${1:-} != --record ]] || cp $current "capi/abi/$version.abi"

# The comparison has to notice a name that is gone, and a field that has moved, has changed its
# type, or has been cut off.
in_io="/<class-decl name='lanemath_sru_io'/,/<\/class-decl>/"
float=$(grep -m1 -oP "<type-decl name='float' .* id='\K\w+" $current)
for change in "s/DotU/DotV/g" \
  "${in_io}s/offset-in-bits='64'/offset-in-bits='96'/" \
  "${in_io}s/name='steps' type-id='\w*'/name='steps' type-id='$float'/" \
  "${in_io}s/offset-in-bits='576'/offset-in-bits='6400'/"; do
  sed "$change" $current >build/changed.abi
  if python3 tools/compare_abi.py capi/abi/1.0.0.abi build/changed.abi >/dev/null; then
    echo "The comparison did not notice $change" >&2
    exit 1
  fi
done
