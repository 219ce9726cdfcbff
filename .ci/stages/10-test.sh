#!/usr/bin/env bash
# The tests, with the machine to themselves, since some compare times.
source .ci/common.sh
install_packages "${test_packages[@]}"
all_installed

# The dotnet stage has that test.
./run test --exclude-regex '^dotnet'
