#!/bin/sh
# older_openmp.sh COMPILER BARE_HOST LIBRARY
# Forks beside a second libgomp, which has another name and, like version 7, no way to pause.
set -eu

libgomp=$("$1" -print-file-name=libgomp.so.1)
if [ ! -f "$libgomp" ]; then
  echo "skipped: $1 has no libgomp"
  exit 77
fi

export OTHER_OPENMP="$PWD/libgomq.so.1"
LC_ALL=C sed 's/libgomp\.so\.1/libgomq.so.1/g; s/omp_pause_resource/omp_pause_resourcX/g' \
  "$libgomp" >"$OTHER_OPENMP"
exec "$2" "$3" fork
