#!/usr/bin/env bash
# headers.sh INCLUDE_DIR: each public header compiles alone, and twice, as C99 and as C++.
set -euo pipefail

flags=(-I "$1" -Wall -Wextra -pedantic -Werror -fsyntax-only)
for header in "$1"/lanemath/*.h; do
  include="#include <lanemath/$(basename "$header")>"
  echo "$include"
  printf '%s\n' "$include" "$include" "int unit;" | "$CC" "${flags[@]}" -std=c99 -x c -
  printf '%s\n' "$include" "$include" "int unit;" | "$CXX" "${flags[@]}" -std=c++11 -x c++ -
done
