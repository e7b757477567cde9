apiVersion: apps/v1
kind: Deployment
metadata: {name: web, generation: 2}
spec: {replicas: 3}
status:
  observedGeneration: 2
  conditions:
    - {type: Available, status: 'True'}
    - {type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}
