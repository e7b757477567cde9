apiVersion: v2
name: projectgate
description: An admission webhook that makes Argo CD's AppProject a boundary on what is in each object
type: application
version: 0.1.0
appVersion: 0.1.0
# The matchConditions use CEL's optional fields, which new expressions may from 1.29.
kubeVersion: ">=1.29.0-0"
keywords: [argocd, admission, policy, multi-tenancy, jq]
