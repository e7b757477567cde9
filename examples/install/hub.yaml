# Has Argo CD install projectgate beside itself. Put in your own registry. docs/operate/install.md has its AppProject.
# It has no finalizer, so deleting it by mistake leaves the gate on.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: projectgate, namespace: argocd}
spec:
  project: projectgate
  source:
    repoURL: registry.example.com/charts
    chart: projectgate
    targetRevision: 0.2.0
    helm:
      releaseName: projectgate
      valuesObject:
        image: {repository: registry.example.com/projectgate}
        plans: {tokenSecret: argocd, caSecret: argocd}
  destination: {server: https://kubernetes.default.svc, namespace: projectgate}
  syncPolicy:
    # No selfHeal: it would put the webhook configuration back while you break the glass.
    automated: {prune: true}
    # Its own cluster-scoped objects pass through the gate, which refuses them until a replica is ready.
    retry: {limit: 5}
