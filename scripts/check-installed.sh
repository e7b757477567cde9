#!/usr/bin/env bash
# Checks that an installed projectgate checks and serves its own examples: check-installed.sh [PREFIX [COMMAND...]]
# COMMAND is how to run it, if not as PREFIX/bin/projectgate.
set -euo pipefail
scripts=$(realpath "$(dirname "$0")")
prefix=$(realpath "${1:-/usr}")
projectgate=("${@:2}")
(($# > 1)) || projectgate=("$prefix/bin/projectgate")
cd "$prefix/share/projectgate/examples"

expect() {
  local wanted=$1 status=0
  shift
  "${projectgate[@]}" "$@" >/dev/null || status=$?
  if ((status != wanted)); then
    echo "projectgate $* exited $status, not $wanted" >&2
    exit 1
  fi
}

for denied in */denied.yaml; do
  example=$(dirname "$denied")
  expect 0 check -p "$example/policy.yaml" "$example/allowed.yaml"
  expect 1 check -p "$example/policy.yaml" "$denied"
done
"${PYTHON:-/usr/bin/python3}" "$scripts/run_examples.py" "${projectgate[@]}" . >/dev/null
