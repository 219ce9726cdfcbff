#!/usr/bin/env bash
# package.sh NATIVE_DIRECTORY FASHION_MNIST_FOLDER
# Packs Lanemath, restores it from a local feed into new apps outside the checkout, and runs them.
set -euo pipefail
if [[ $(dotnet --list-sdks 2>/dev/null) != *8.0.*\[* ]]; then
  echo "Skipped: there is no dotnet with the .NET 8 SDK"
  exit 77
fi

native=$(realpath "$1")
images=$(realpath "$2")
root=$(realpath "$(dirname "$0")/../../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export NUGET_PACKAGES=$work/packages DOTNET_CLI_HOME=$work DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
options=(--configuration Release --disable-build-servers --verbosity quiet -maxCpuCount:1)

# build_app FOLDER [DOTNET OPTIONS]
build_app() {
  dotnet build "$1" "${options[@]}" --source "$work/feed" --output "$1/out" "${@:2}"
}

cp "$root"/bindings/dotnet/{nuget.config,Directory.Build.props} "$root/examples/models/fashion_sru.safetensors" .
dotnet pack "$root/bindings/dotnet/Lanemath" "${options[@]}" \
  --artifacts-path artifacts --output feed -p:NativeDirectory="$native"

echo "--- The test program, on each of the package's assemblies"
mkdir tests example docs
cp "$root"/bindings/dotnet/tests/*.cs* tests
build_app tests
dotnet tests/out/Tests.dll .NETCoreApp,Version=v8.0
cp packages/lanemath/*/lib/netstandard2.1/Lanemath.dll tests/out
dotnet tests/out/Tests.dll .NETStandard,Version=v2.1
ls packages/lanemath/*/{LICENSE,THIRD_PARTY_NOTICES.md,lib/net8.0/Lanemath.xml} >/dev/null

echo "--- The example, which should get 8883 right, give or take 2"
cp "$root"/examples/dotnet/*.cs* example
build_app example
dotnet example/out/Classify.dll fashion_sru.safetensors "$images" | tee accuracy.txt
grep -q ': 888[1-5] of 10000 right' accuracy.txt

echo "--- The manual's snippets, which should print what they say"
cp example/Classify.csproj docs/Docs.csproj
mkdir examples && ln -s "$root/examples/models" examples
for page in README.md docs/dotnet.md; do
  awk '/^```/ { inside = /csharp/; next } inside' "$root/$page" >docs/Program.cs
  build_app docs -p:RunAnalyzers=false
  dotnet docs/out/Docs.dll >printed.txt
  grep -oP '// prints \K.*' docs/Program.cs | diff - printed.txt
done
