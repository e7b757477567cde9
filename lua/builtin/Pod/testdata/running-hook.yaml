apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: OnFailure}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
