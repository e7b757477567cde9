apiVersion: apiregistration.k8s.io/v1beta1
kind: APIService
metadata: {name: v1.example.com}
status:
  conditions:
    - {type: Available, status: 'False', reason: MissingEndpoints}
