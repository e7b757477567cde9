# What plugin-env needs. It runs in argocd-repo-server's pod, so under that ServiceAccount.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: projectgate-plugin-env, namespace: argocd}
rules:
  - {apiGroups: [projectgate.dev], resources: [projectpolicies], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: projectgate-plugin-env, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: projectgate-plugin-env}
subjects:
  - {kind: ServiceAccount, name: argocd-repo-server, namespace: argocd}
---
# Grants nothing until a RoleBinding in a tenant's namespace refers to it. Never bind it across the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: projectgate-plugin-env}
rules:
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get]}
