#!/usr/bin/env bash
# Makes every file of a release from a finished build, and checks them: release.sh BUILD DIST
set -euo pipefail
build=$(realpath "$1") dist=$2 scripts=$(realpath "$(dirname "$0")")
umask 022

"$scripts/install-packages.sh" package release run
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
read -r _ version _ < <("$build/projectgate" --version)
architecture=$(dpkg --print-architecture)
# The commit's time, so that the archives do not differ by when they were made.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$scripts" log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

# Nothing reaches DIST until all has passed.
name=$scratch/projectgate-$version
"${PYTHON:-/usr/bin/python3}" "$scripts/release/sbom.py" "$build" "$version" >"$name-sbom.cdx.json"
"$scripts/package.sh" "$build" "$scratch"
"$scripts/release/image.sh" "$build" "$version" "$name-image.tar"
"$scripts/release/tarball.sh" "$build" "$name-linux-$architecture.tar.gz"
"$scripts/release/check.sh" "$name-image.tar" "$version" "$name-linux-$architecture.tar.gz"
(cd "$scratch" && sha256sum projectgate* >SHA256SUMS)

mkdir -p "$dist"
cp "$scratch"/* "$dist"
echo "In $dist:"
ls -1 "$scratch"
