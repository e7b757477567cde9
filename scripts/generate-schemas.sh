#!/usr/bin/env bash
# Writes lint/schemas/builtin_schemas.txt from the API server of the current kubeconfig. That server should hold no CRDs, and
# run with --runtime-config=api/all=true --feature-gates=AllAlpha=true,AllBeta=true, so that it serves every kind.
set -euo pipefail
cd "$(dirname "$0")/.."

schemas=$(kubectl get --raw /openapi/v2 | jq --raw-output --from-file scripts/compact-schemas.jq)
printf '%s\n' "$schemas" >lint/schemas/builtin_schemas.txt
