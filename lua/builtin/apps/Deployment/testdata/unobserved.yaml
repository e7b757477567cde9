apiVersion: apps/v1
kind: Deployment
metadata: {name: web, generation: 3}
spec: {replicas: 3}
status:
  observedGeneration: 2
  conditions:
    - {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}
