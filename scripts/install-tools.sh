#!/usr/bin/env bash
# Installs the conda-forge programs that a job lacks into $PROJECTGATE_TOOLS: install-tools.sh GROUP...
set -euo pipefail

tools=${PROJECTGATE_TOOLS:-$HOME/.cache/projectgate/tools}
# program:package
declare -A groups=(
  [chart]="helm:kubernetes-helm=4.2"
  [cluster]="kube-apiserver:kubernetes-server=1.34 kubectl:kubernetes-client=1.34 helm:kubernetes-helm=4.2
             argocd:argocd-cli=3.4 kustomize:kustomize=5.8"
  [bench]="opa:opa=1.17 conftest:conftest=0.68 kyverno:kyverno-cli=1.17"
)

# install_into PREFIX PACKAGE...
install_into() {
  local prefix=$1 verb=create
  shift
  if ! command -v micromamba >/dev/null; then
    echo "No micromamba here, so these conda-forge packages are not installed: $*" >&2
    echo "What needs them is skipped. Install micromamba, or put their programs on PATH." >&2
    return
  fi
  [[ ! -d $prefix/conda-meta ]] || verb=install
  echo "Installing $* into $prefix" >&2
  micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

missing=()
for group in "$@"; do
  for entry in ${groups[$group]:?is not one of ${!groups[*]}}; do
    PATH=$tools/bin:$PATH command -v "${entry%%:*}" >/dev/null || missing+=("${entry#*:}")
  done
done
((${#missing[@]} == 0)) || install_into "$tools" "${missing[@]}"

# Beside $tools: two versions cannot share a prefix, and micromamba makes none in a folder that exists.
if [[ " $* " == *" cluster "* && ! -x $tools-argocd-3.3/bin/argocd ]]; then
  install_into "$tools-argocd-3.3" argocd-cli=3.3
fi
