apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Always}
status:
  phase: Running
  conditions:
    - {type: Ready, status: 'True'}
  containerStatuses:
    - name: a
      lastState:
        terminated: {exitCode: 1}
