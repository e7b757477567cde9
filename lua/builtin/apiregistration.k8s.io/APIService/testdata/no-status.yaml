apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.example.com}
