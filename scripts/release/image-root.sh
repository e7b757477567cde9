#!/usr/bin/env bash
# Fills ROOT with the image's files, for image.sh and the Containerfile: image-root.sh BUILD ROOT CERTIFICATES...
set -euo pipefail
build=$1 root=$2

cmake --install "$build" --prefix "$root/usr" --strip >/dev/null
install -d -m 1777 "$root/tmp"
install -D -m 644 /etc/os-release "$root/etc/os-release"
echo "projectgate:x:65532:65532::/tmp:/sbin/nologin" >"$root/etc/passwd"
install -d "$root/etc/ssl/certs" "$root/usr/lib/ssl" "$root/var/lib/dpkg/status.d"
awk 1 "${@:3}" >"$root/etc/ssl/certs/ca-certificates.crt"
# Where Debian's OpenSSL looks.
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

patterns=()
for library in $(ldd "$build/projectgate" | grep -o '/[^ ]*'); do
  install -D "$library" "$root$library"
  # dpkg knows some libraries under /lib, which is a link to /usr/lib.
  file=$(realpath "$library")
  patterns+=("*${file#/usr}")
done
packages=$(dpkg-query --search "${patterns[@]}" | cut -d: -f1 | sort -u)
# Scanners read each package's record and licence.
for package in ca-certificates $packages; do
  dpkg-query --status "$package" >"$root/var/lib/dpkg/status.d/$package"
  install -D -m 644 "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/copyright"
done
