apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Always}
status:
  phase: Running
  conditions:
    - {type: Initialized, status: 'True'}
