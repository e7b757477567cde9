apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: reports
  namespace: argocd
spec:
  project: team-c
  source:
    repoURL: https://git.example.com/team-c/reports.git
    path: deploy
  destination:
    server: https://kubernetes.default.svc
    namespace: team-c
