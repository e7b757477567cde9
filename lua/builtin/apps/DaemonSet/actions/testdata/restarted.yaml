apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: web
  namespace: team-a
spec:
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/restartedAt: '2030-01-02T03:04:05Z'
    spec:
      containers:
        - name: main
          image: registry.example.com/web:1
