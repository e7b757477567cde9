#!/usr/bin/env bash
# clang-format, shellcheck, the check of the docs' links and clang-tidy over the whole project, tests included.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
"${PYTHON:-/usr/bin/python3}" scripts/check_links.py

# clang-tidy spends its time in library headers, so it reads the unity build's one file per folder.
cmake -S . -B build/tidy -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Quick \
  -DCMAKE_UNITY_BUILD=ON >/dev/null
jq -r '.[].file | select(test("/embedded_[^/]*$") | not)' build/tidy/compile_commands.json | sort -u |
  xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" clang-tidy --quiet -p build/tidy --config-file .clang-tidy \
    --extra-arg=-fno-caret-diagnostics
