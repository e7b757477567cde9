#!/usr/bin/env bash
# Installs the conda-forge programs that a job lacks into $PROJECTGATE_TOOLS: install-tools.sh GROUP...
set -euo pipefail

tools=${PROJECTGATE_TOOLS:-$HOME/.cache/projectgate/tools}
# program:package
declare -A groups=(
  [chart]="helm:kubernetes-helm=4.2"
  [cluster]="kube-apiserver:kubernetes-server=1.34 kubectl:kubernetes-client=1.34 helm:kubernetes-helm=4.2
             argocd:argocd-cli=3.4 kustomize:kustomize=5.8"
  [bench]="opa:opa=1.17 conftest:conftest=0.68"
)

missing=()
for group in "$@"; do
  for entry in ${groups[$group]:?is not one of ${!groups[*]}}; do
    PATH=$tools/bin:$PATH command -v "${entry%%:*}" >/dev/null || missing+=("${entry#*:}")
  done
done
((${#missing[@]})) || exit 0

if ! command -v micromamba >/dev/null; then
  echo "No micromamba here, so these conda-forge packages are not installed: ${missing[*]}" >&2
  echo "What needs them is skipped. Install micromamba, or put their programs on PATH." >&2
  exit 0
fi
verb=create
[[ ! -d $tools/conda-meta ]] || verb=install
echo "Installing ${missing[*]} into $tools" >&2
micromamba "$verb" --yes --quiet --prefix "$tools" --channel conda-forge "${missing[@]}"
