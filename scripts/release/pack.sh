#!/usr/bin/env bash
# tar, without the owners, times and order of this machine's files: pack.sh TAR_ARGUMENTS...
set -euo pipefail
exec tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" "$@"
