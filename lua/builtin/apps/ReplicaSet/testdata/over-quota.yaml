apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web, generation: 2}
spec: {replicas: 3}
status:
  observedGeneration: 2
  conditions:
    - {type: ReplicaFailure, status: 'True', message: the quota is used up}
