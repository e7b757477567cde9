#!/usr/bin/env bash
# Runs pytest with the given arguments in a network namespace that has loopback only,
# because Argo CD's controller listens on every interface.
set -euo pipefail

export PATH=${PROJECTGATE_TOOLS:-$HOME/.cache/projectgate/tools}/bin:$PATH:/usr/sbin
pytest=("${PYTHON:-/usr/bin/python3}" -m pytest "$@")
isolate=(unshare --net)
((EUID == 0)) || isolate+=(--map-root-user)

if ! "${isolate[@]}" ip link set lo up; then
  echo "Cannot make a network namespace here, so the tests that need Argo CD will not run." >&2
  exec "${pytest[@]}"
fi
exec "${isolate[@]}" sh -c 'ip link set lo up && exec "$@"' sh "${pytest[@]}"
