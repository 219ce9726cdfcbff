# The Debian and Ubuntu packages that the project needs, for ./run and .ci/ to source.
# shellcheck shell=bash disable=SC2034

build_packages=(g++ make cmake pkg-config python3 libcpu-features-dev nlohmann-json3-dev catch2 zlib1g-dev)
bench_packages=(libbenchmark-dev libopenblas0-openmp libdnnl-dev python3-numpy)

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
