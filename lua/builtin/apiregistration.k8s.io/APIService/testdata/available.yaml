apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.com}
status:
  conditions:
    - {type: Available, status: 'True', reason: Passed, message: it answers}
