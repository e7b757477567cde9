apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: widgets
  namespace: argocd
spec:
  project: team-a
  source:
    repoURL: https://git.example.com/team-a/widgets.git
    path: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: team-a
