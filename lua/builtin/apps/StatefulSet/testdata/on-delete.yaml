apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, generation: 2}
spec:
  replicas: 3
  updateStrategy: {type: OnDelete}
status: {observedGeneration: 2, readyReplicas: 3, currentRevision: web-a, updateRevision: web-b}
