# This would reconfigure the ingress controller for every team.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ingress-controller
  namespace: ingress-provider
data:
  allow-snippet-annotations: "true"
