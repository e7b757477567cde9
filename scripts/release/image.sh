#!/usr/bin/env bash
# Makes the image, as an OCI archive: image.sh BUILD VERSION ARCHIVE
set -euo pipefail
build=$1 version=$2 archive=$3 here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root layout=$scratch/layout

# Mozilla's roots alone: the system's bundle may also hold this machine's own.
"$here/image-root.sh" "$build" "$root" /usr/share/ca-certificates/mozilla/*.crt

image=$layout:$version created=$(date --utc --date "@$SOURCE_DATE_EPOCH" +%FT%TZ)
"$here/pack.sh" --file "$scratch/layer.tar" --directory "$root" .
umoci init --layout "$layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" --history.created "$created" "$scratch/layer.tar"
umoci config --image "$image" --no-history --created "$created" \
  --config.user 65532:65532 --config.entrypoint /usr/bin/projectgate --config.env PATH=/usr/bin \
  --config.exposedports 8443/tcp --config.exposedports 8080/tcp \
  --config.label org.opencontainers.image.title=projectgate --config.label "org.opencontainers.image.version=$version"
umoci gc --layout "$layout"
"$here/pack.sh" --file "$archive" --mode a+rX --directory "$layout" oci-layout index.json blobs
