#!/usr/bin/env bash
# Runs the README's two commands on the last commit, in a minimal Debian 12 with nothing installed.
# That needs root and the right to mount. With --prepare it stops once that system is made.
set -euo pipefail
source cmake/packages.sh

install_packages debootstrap
minimal=$cache/debian-12-minimal
if [[ ! -d $minimal ]]; then
  rm -rf "$minimal.partial"
  debootstrap --variant=minbase bookworm "$minimal.partial"
  mv "$minimal.partial" "$minimal"
fi
[[ ${1:-} != --prepare ]] || exit 0

# The commands install packages, so they get a copy.
system=$(mktemp -d "$minimal.XXXXXX")
trap 'rm -rf --one-file-system "$system"' EXIT
cp --archive "$minimal/." "$system"
git archive --prefix root/lanemath/ HEAD | tar --extract --directory "$system"

# The mounts end with the namespace.
# shellcheck disable=SC2016
unshare --mount bash -ec '
  mount --rbind /proc "$0/proc"
  mount --rbind /dev "$0/dev"
  chroot "$0" env --ignore-environment --chdir /root/lanemath HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    bash -c "./run demo && ./run test"
' "$system"
