#!/usr/bin/env bash
# Runs the .NET tests on the NuGet package in build/dist/, with Windows's .NET under Wine.
# .NET hangs on exceptions under Debian 12's Wine 8, so this takes Debian 13's in a chroot. That
# needs root and the right to mount.
source .ci/packages.sh

install_packages debootstrap
use_conda_tools
conda_environment "$cache/dotnet-windows" --platform win-64 dotnet-runtime=8
system=$cache/debian-13
[[ -x $system/usr/bin/wine ]] || debootstrap --variant=minbase --include=wine,wine64 trixie "$system"

# Published for one platform, an application has the assembly and the DLL side by side.
cp bindings/dotnet/{nuget.config,Directory.Build.props} bindings/dotnet/tests/*.cs* "$scratch"
NUGET_PACKAGES=$scratch/.packages dotnet publish "$scratch" --disable-build-servers --nologo --source "$dist" \
  --runtime win-x64 --no-self-contained -p:UseAppHost=false --output "$scratch/app"
cp --recursive "$cache/dotnet-windows/dotnet" examples/models/* "$scratch"

# shellcheck disable=SC2016
unshare --mount bash -ec '
  mount --rbind /proc "$0/proc"
  mount --rbind /dev "$0/dev"
  mount --bind "$1" "$0/mnt"
  chroot "$0" env --ignore-environment --chdir /mnt HOME=/root PATH=/usr/bin LC_ALL=C.UTF-8 WINEDEBUG=-all \
    wine dotnet/dotnet.exe app/Tests.dll .NETCoreApp,Version=v8.0
' "$system" "$scratch" 2>&1 | cat
