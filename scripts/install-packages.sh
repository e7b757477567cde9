#!/usr/bin/env bash
# Installs the Debian packages that a job lacks: install-packages.sh GROUP...
# The groups are the files in scripts/packages/.
set -euo pipefail

missing=()
for group in "$@"; do
  while read -r package; do
    [[ $package == "#"* || -z $package ]] && continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done <"$(dirname "$0")/packages/$group.txt"
done
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
  echo "No apt-get here. Going on in the hope that the equivalents of these are installed: ${missing[*]}" >&2
  exit 0
fi
as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
