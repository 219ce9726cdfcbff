#!/usr/bin/env bash
# package.sh NATIVE_DIRECTORY|PACKAGE FASHION_MNIST_FOLDER
# Installs the package as the manual says, into new apps outside the checkout, and runs them. Given
# the folder of a build instead, it packs that first.
set -euo pipefail
if [[ $(dotnet --list-sdks 2>/dev/null) != *8.0.*\[* ]]; then
  echo "Skipped: there is no dotnet with the .NET 8 SDK"
  exit 77
fi

given=$(realpath "$1")
images=$(realpath "$2")
root=$(realpath "$(dirname "$0")/../../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work DOTNET_CLI_HOME=$work NUGET_PACKAGES=$work/cache DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
options=(--configuration Release --disable-build-servers --verbosity quiet -maxCpuCount:1)

# This user has no feed but the one that the manual adds.
mkdir -p .nuget/NuGet build/dist
cp "$root/bindings/dotnet/nuget.config" .nuget/NuGet/NuGet.Config
cp "$root/bindings/dotnet/Directory.Build.props" "$root"/examples/models/* .
if [[ -d $given ]]; then
  dotnet pack "$root/bindings/dotnet/Lanemath" "${options[@]}" \
    --artifacts-path artifacts --output build/dist -p:NativeDirectory="$given"
else
  cp "$given" build/dist
fi

echo "--- The manual's steps, and then a restore with nothing cached"
mkdir App tests
cp "$root/examples/dotnet/Classify/Program.cs" App
grep -v PackageReference "$root/examples/dotnet/Classify/Classify.csproj" >App/App.csproj
awk '/^```/ { if (inside) exit; inside = /sh/; next } inside' "$root/docs/dotnet.md" | bash -e >/dev/null
rm -r App/obj cache build
dotnet build App "${options[@]}" --output App/out

echo "--- The example, which should get 8883 right, give or take 2"
dotnet App/out/App.dll fashion_sru.safetensors "$images" | tee accuracy.txt
grep -q ': 888[1-5] of 10000 right' accuracy.txt

echo "--- The test program, on each of the package's assemblies"
cp "$root"/bindings/dotnet/tests/*.cs* tests
dotnet build tests "${options[@]}" --output tests/out
dotnet tests/out/Tests.dll .NETCoreApp,Version=v8.0
cp cache/lanemath/*/lib/netstandard2.1/Lanemath.dll tests/out
dotnet tests/out/Tests.dll .NETStandard,Version=v2.1
ls cache/lanemath/*/{LICENSE,THIRD_PARTY_NOTICES.md,lib/net8.0/Lanemath.xml} >/dev/null

echo "--- The manual's code"
python3 -B "$root/tests/manual/run_pages.py" csharp
