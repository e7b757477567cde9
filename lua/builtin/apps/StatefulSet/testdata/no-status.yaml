apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec: {replicas: 3}
