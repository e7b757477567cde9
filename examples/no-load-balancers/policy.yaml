# The team may create Services, but none of type LoadBalancer.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: team-c
  namespace: argocd
spec:
  sourceRepos:
    - https://git.example.com/team-c/*
  destinations:
    - server: https://kubernetes.default.svc
      namespace: team-c
---
# Not in the AppProject: Argo CD would overlook the validation there, and refuse every Service.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: team-c
  namespace: argocd
spec:
  namespaceResourceBlacklist:
    - group: ""
      kind: Service
      validation:
        - name: load-balancer
          jq: .spec.type == "LoadBalancer"
          message: Expose the Service through an Ingress, not a load balancer of its own.
