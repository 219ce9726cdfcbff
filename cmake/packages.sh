# The packages that the project needs, from Debian, Ubuntu or Homebrew and from conda-forge, for
# ./run and .ci/ to source. It suits a Mac's bash 3.2.
# shellcheck shell=bash disable=SC2034

build_packages=(g++ make cmake pkg-config python3 libcpu-features-dev nlohmann-json3-dev libprotozero-dev catch2 zlib1g-dev)
test_packages=(dataset-fashion-mnist libopenblas0-openmp python3-numpy python3-pytest)
bench_packages=(libbenchmark-dev libopenblas0-openmp libdnnl-dev python3-numpy)

version=$(sed -n 's/^project(lanemath VERSION \([0-9.]*\).*/\1/p' "${BASH_SOURCE[0]%/*}/../CMakeLists.txt")

# What the system's packages lack is kept outside the tree, for the next run.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanemath

# install_packages PACKAGE...: by Debian's names.
install_packages() {
  if [[ $(uname) == Darwin ]] && command -v brew >/dev/null; then
    install_with_brew "$@"
  elif [[ $(uname) == Linux ]] && command -v apt-get >/dev/null; then
    install_with_apt "$@"
  else
    echo "There is neither apt-get nor Homebrew here. Install your system's equivalents of: $*"
  fi
}

install_with_apt() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends --option DPkg::Lock::Timeout=600 "${missing[@]}"
}

install_with_brew() {
  local package formula
  for package; do
    case $package in
      cmake | catch2) formula=$package ;;
      pkg-config) formula=pkgconf ;;
      python3) formula=python ;;
      python3-*) formula=${package#python3-} ;;
      nlohmann-json3-dev) formula=nlohmann-json ;;
      libprotozero-dev) formula=protozero ;;
      *) continue ;; # it comes with Apple's tools, or a Mac does without it
    esac
    brew list "$formula" >/dev/null 2>&1 || brew install "$formula"
  done
}

# Homebrew has no package of it, so a Mac takes it from its authors.
download_fashion_mnist() {
  local file source=https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion
  mkdir -p "$1"
  for file in {train,t10k}-{images-idx3,labels-idx1}-ubyte.gz; do
    [[ ! -f $1/$file ]] || continue
    echo "Downloading $source/$file"
    curl --fail --location --progress-bar --output "$1/partial" "$source/$file"
    mv "$1/partial" "$1/$file"
  done
}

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

# Fills $graph_peers with ONNX Runtime and its header, for the benchmark of whole models.
graph_peers=$cache/graph-peers
install_graph_peers() {
  conda_environment "$graph_peers" numpy onnx sympy 'onnxruntime[version=">=1.26",build="*cpu"]' \
    'onnxruntime-cpp=*=*cpu'
}

# Fills $peers with the frameworks that Lanemath is compared with.
peers=$cache/peers
install_peers() {
  conda_environment "$peers" python=3.12 numpy pytest pytorch-cpu onnxruntime onnx=1.21 onnxscript onednn safetensors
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
