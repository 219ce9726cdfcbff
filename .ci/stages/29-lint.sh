#!/usr/bin/env bash
# The formatters and the quick linters, on every tracked file.
source .ci/common.sh
install_packages git clang-format shellcheck
use_conda_tools
all_installed

git ls-files -z '*.c' '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
git ls-files -z run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
ruff format --check
ruff check

# One folder at a time, since a family's name recurs in several.
typed=$(git ls-files '*.py' | grep -vE '(^|/)tests/')
cut -d/ -f1 <<<"$typed" | sort -u | while read -r folder; do
  grep "^$folder" <<<"$typed" | xargs mypy
done
