# What every stage starts with.
# shellcheck shell=bash
set -euo pipefail
source cmake/packages.sh

# The library is built several times over: in the tree, in a user's project and for wheels. Paths
# count from the root, so that a checkout elsewhere is served too; the rest allows for precompiled headers.
install_packages ccache
export CXX=c++ CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=pch_defines,time_macros

# Calls and models recorded from the original libraries, which are not part of the project.
# shellcheck disable=SC2034
recordings=$(realpath --canonicalize-missing "${LANEMATH_RECORDINGS:-../shared/conformance}")

# skip REASON: ends a stage that cannot run here.
skip() {
  echo "Skipped: $1"
  exit 77
}
