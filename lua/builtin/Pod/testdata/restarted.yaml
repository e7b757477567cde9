apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Always}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'False'}
  containerStatuses:
    - name: a
      lastState:
        terminated: {exitCode: 1}
