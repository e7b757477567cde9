apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, generation: 2}
spec: {replicas: 3}
status: {observedGeneration: 2, readyReplicas: 3, currentReplicas: 3, currentRevision: web-b, updateRevision: web-b}
