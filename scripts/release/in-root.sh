#!/usr/bin/env bash
# Runs a command as a container would, with ROOT as its read-only root: in-root.sh ROOT UID:GID COMMAND...
# It has no variables, no /dev, and /proc only if ROOT has that folder. A working folder inside ROOT is kept.
set -euo pipefail
root=$(realpath "$1") user=${2%:*} group=${2#*:}
shift 2
folder=/
[[ $PWD != "$root"/* ]] || folder=${PWD#"$root"}

isolate=(unshare --mount) become=(--setuid "$user" --setgid "$group")
if ((EUID != 0)) || [[ $(</proc/self/setgroups) == deny ]]; then
  # A user namespace has one user to give.
  isolate+=(--map-root-user) become=(--map-user "$user" --map-group "$group")
fi

# shellcheck disable=SC2016
exec "${isolate[@]}" sh -ec '
  mount --bind "$0" "$0"
  mount -o remount,bind,ro "$0"
  [ ! -d "$0/proc" ] || mount --rbind /proc "$0/proc"
  exec env -i "$@"' "$root" "$(command -v unshare)" "${become[@]}" --root "$root" --wd "$folder" "$@"
