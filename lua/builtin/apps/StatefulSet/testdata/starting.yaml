apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, generation: 2}
spec: {replicas: 3}
status: {observedGeneration: 2, readyReplicas: 1}
