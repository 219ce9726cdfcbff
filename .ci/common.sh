# What every stage starts with.
# shellcheck shell=bash
set -euo pipefail
source cmake/packages.sh

# The library is built several times over: in the tree, in a user's project and for wheels.
install_packages ccache
export CXX=c++ CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD

# Tests run side by side, so idle threads must not spin on the cores.
export OMP_WAIT_POLICY=passive

# Puts the tools that Debian lacks first on PATH. They are kept outside the tree, for the next run.
use_conda_tools() {
  local tools=${LANEMATH_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/lanemath/tools}
  if [[ ! -x $tools/bin/ruff ]]; then
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge \
      python=3.12 pip numpy pytest scikit-build-core ruff=0.16 mypy=1.20 dotnet-sdk=8
  fi
  export PATH=$tools/bin:$tools/lib/dotnet:$PATH DOTNET_ROOT=$tools/lib/dotnet
}
