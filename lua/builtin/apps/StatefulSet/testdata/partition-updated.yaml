apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, generation: 2}
spec:
  replicas: 3
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {partition: 1}
status: {observedGeneration: 2, readyReplicas: 3, updatedReplicas: 2}
