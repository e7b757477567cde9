apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web, generation: 3}
spec: {replicas: 3}
status: {observedGeneration: 2}
