# The team may deploy anything into its own namespace, and only Ingresses into ingress-provider.
#
# These rules stand inline. In a cluster, that needs the AppProject CRD extended; `projectgate export` turns them into
# a stock AppProject and a ProjectPolicy instead.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: team-b
  namespace: argocd
  annotations:
    projectgate.dev/inline-rules: required
spec:
  sourceRepos:
    - https://git.example.com/team-b/*
  destinations:
    - server: https://kubernetes.default.svc
      namespace: team-b
    - server: https://kubernetes.default.svc
      namespace: ingress-provider
  namespaceResourceWhitelist:
    - group: "*"
      kind: "*"
      namespace: team-b
    - group: networking.k8s.io
      kind: Ingress
      namespace: ingress-provider
