# The packages that the project needs, from Debian or Ubuntu and from conda-forge, for ./run and
# .ci/ to source.
# shellcheck shell=bash disable=SC2034

build_packages=(g++ make cmake pkg-config python3 libcpu-features-dev nlohmann-json3-dev libprotozero-dev catch2 zlib1g-dev)
bench_packages=(libbenchmark-dev libopenblas0-openmp libdnnl-dev python3-numpy)

version=$(sed -n 's/^project(lanemath VERSION \([0-9.]*\).*/\1/p' "${BASH_SOURCE[0]%/*}/../CMakeLists.txt")

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_packages PACKAGE...
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*"
    return
  fi

  local package missing=() as_root=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# What Debian lacks is kept outside the tree, for the next run.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanemath

# conda_environment FOLDER [--platform PLATFORM] PACKAGE...
conda_environment() {
  local folder=$1 request=${*:2} action=create
  [[ $(cat "$folder/request" 2>/dev/null) != "$request" ]] || return 0
  [[ ! -d $folder/conda-meta ]] || action=install
  echo "Installing $request"
  micromamba "$action" --yes --quiet --prefix "$folder" --channel conda-forge "${@:2}"
  echo "$request" >"$folder/request"
}

# Installs a Python for Arm, which qemu-aarch64 can run.
arm_python=$cache/python-arm64/bin/python
install_arm_python() {
  conda_environment "$cache/python-arm64" --platform linux-aarch64 python=3.13 numpy pytest
}

# Puts Python, the linters and the .NET SDK first on PATH.
use_conda_tools() {
  local tools=${LANEMATH_TOOLS:-$cache/tools}
  conda_environment "$tools" python=3.12 pip numpy pytest scikit-build-core ruff=0.16 mypy=1.20 dotnet-sdk=8
  export PATH=$tools/bin:$tools/lib/dotnet:$PATH DOTNET_ROOT=$tools/lib/dotnet
  export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
}

# Fills $peers with the frameworks that Lanemath is compared with.
peers=$cache/peers
install_peers() {
  conda_environment "$peers" python=3.12 numpy pytest pytorch-cpu onnxruntime onnx onednn safetensors
}

# Each of these installs a compiler for one of cmake/toolchains/, and sets $compiler to it.

# use_conda_compiler PROCESSOR: for Linux with an old glibc.
use_conda_compiler() {
  local folder=$cache/manylinux-$1
  case $1 in
    x86_64) conda_environment "$folder" gxx_linux-64=13 sysroot_linux-64=2.17 cpu_features ;;
    aarch64) conda_environment "$folder" gxx_linux-aarch64=14 sysroot_linux-aarch64=2.17 ;;
  esac
  export PATH=$PATH:$folder/bin
  compiler=$1-conda-linux-gnu-g++
}

use_mingw() {
  install_packages g++-mingw-w64-x86-64-posix
  compiler=x86_64-w64-mingw32-g++-posix
}
