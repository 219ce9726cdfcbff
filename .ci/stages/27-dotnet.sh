#!/usr/bin/env bash
# The NuGet package, as a new user meets it.
source .ci/common.sh
install_packages dataset-fashion-mnist
use_conda_tools
all_installed

bash bindings/dotnet/tests/package.sh build /usr/share/datasets/fashion-mnist
