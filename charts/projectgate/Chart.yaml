apiVersion: v2
name: projectgate
description: An admission webhook that makes Argo CD's AppProject a boundary on what is in each object
type: application
version: 0.1.0
appVersion: 0.1.0
# matchConditions are on by default from 1.28.
kubeVersion: ">=1.28.0-0"
keywords: [argocd, admission, policy, multi-tenancy, jq]
