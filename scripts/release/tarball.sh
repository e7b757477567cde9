#!/usr/bin/env bash
# Makes the command for any Linux, with its loader and its libraries: tarball.sh BUILD NAME.tar.gz
set -euo pipefail
build=$1 archive=$2 here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
name=$(basename "$archive" .tar.gz)
prefix=$scratch/$name bundle=$scratch/$name/lib/projectgate

cmake --install "$build" --prefix "$prefix" --strip >/dev/null
mkdir -p "$bundle"
mv "$prefix/bin/projectgate" "$bundle"
cmake --build "$build" --target launcher >/dev/null
install --strip "$build/projectgate-launcher" "$prefix/bin/projectgate"

for library in $(ldd "$build/projectgate" | grep -o '/[^ ]*'); do
  install "$library" "$bundle"
done
# The loader has another name on each architecture.
mv "$bundle"/ld*.so.* "$bundle/ld.so"

"$here/pack.sh" --gzip --file "$archive" --directory "$scratch" "$name"
