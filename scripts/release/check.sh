#!/usr/bin/env bash
# Checks that the image and the tarball work with nothing but their own files: check.sh IMAGE TAG TARBALL
set -euo pipefail
image=$1 tag=$2 tarball=$3 here=$(realpath "$(dirname "$0")")

if ! unshare --mount true 2>/dev/null && ! unshare --mount --map-root-user true; then
  echo "Cannot make a mount namespace here, so the image and the tarball are NOT checked." >&2
  echo "To check them, allow user namespaces, or give this container the right to mount." >&2
  exit 0
fi
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/layout" "$scratch/empty"

tar --extract --file "$image" --directory "$scratch/layout"
umoci unpack --rootless --image "$scratch/layout:$tag" "$scratch/bundle"
root=$scratch/bundle/rootfs
# What a runtime would take from the image, and the one thing that it adds which projectgate uses.
blob() { echo "$scratch/layout/blobs/$(jq -r "$1"' | sub(":"; "/")' "$2")"; }
config=$(blob .config.digest "$(blob '.manifests[0].digest' "$scratch/layout/index.json")")
user=$(jq -r .config.User "$config") entrypoint=$(jq -r '.config.Entrypoint[0]' "$config")
mkdir "$root/proc"
"$here/../check-installed.sh" "$root/usr" "$here/in-root.sh" "$root" "$user" "$entrypoint"
echo "The image checks and serves its examples, as $user with a read-only root."

root=$scratch/empty name=$(basename "$tarball" .tar.gz)
tar --extract --file "$tarball" --directory "$root"
"$here/../check-installed.sh" "$root/$name" "$here/in-root.sh" "$root" "$user" "/$name/bin/projectgate"
echo "The tarball checks and serves its examples, in an empty root."
