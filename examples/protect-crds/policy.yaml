# The team may install CRDs of its own, but may not overwrite or delete the pre-installed ones.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: team-a
  namespace: argocd
spec:
  sourceRepos:
    - https://git.example.com/team-a/*
  destinations:
    - server: https://kubernetes.default.svc
      namespace: team-a
  clusterResourceWhitelist:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
---
# Covers the project of the same name.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: team-a
  namespace: argocd
spec:
  params:
    preinstalled: [argoproj.io, projectgate.dev, cert-manager.io]
  clusterResourceWhitelist:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      validation:
        - name: not-preinstalled
          jq: .spec.group | IN($params.preinstalled[]) | not
          message: The platform team owns the pre-installed CRDs.
