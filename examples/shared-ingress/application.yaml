apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: team-b
  source:
    repoURL: https://git.example.com/team-b/shop.git
    path: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: team-b
