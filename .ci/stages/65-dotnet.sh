#!/usr/bin/env bash
# The NuGet package, as a new user meets it. Without ctest in between, a skip counts as a failure.
source .ci/common.sh

install_packages dataset-fashion-mnist
use_conda_tools
bash bindings/dotnet/tests/package.sh build /usr/share/datasets/fashion-mnist
