apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: web
  namespace: team-a
spec:
  template:
    spec:
      containers:
        - name: main
          image: registry.example.com/web:1
