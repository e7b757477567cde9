#!/usr/bin/env bash
# Makes the .deb of a finished build, and the packaged chart, and checks both: package.sh BUILD DIST
set -euo pipefail
build=$1 dist=$2 scripts=$(dirname "$0")
export PATH=${PROJECTGATE_TOOLS:-$HOME/.cache/projectgate/tools}/bin:$PATH

if [[ ! -f $build/CPackConfig.cmake ]]; then
  echo "$build does not link libjq 1.8 statically, as a package must; configure it with -DPROJECTGATE_JQ=conda-forge." >&2
  exit 1
fi

"$scripts/install-packages.sh" package run
"$scripts/install-tools.sh" chart
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$dist"

cpack --config "$build/CPackConfig.cmake" -B "$scratch" >/dev/null
dpkg-deb --extract "$scratch"/*.deb "$scratch/root"
"$scripts/check-installed.sh" "$scratch/root/usr"
echo "The .deb checks and serves its examples."
# An earlier release's checksums would no longer hold.
rm -f "$dist/SHA256SUMS"
cp "$scratch"/*.deb "$dist"

if ! command -v helm >/dev/null; then
  echo "helm is not on PATH, so the chart is not packaged." >&2
  exit 1
fi
helm package "$scripts/../charts/projectgate" --destination "$scratch" >/dev/null
helm lint --strict --quiet --namespace projectgate "$scratch"/*.tgz
cp "$scratch"/*.tgz "$dist"
