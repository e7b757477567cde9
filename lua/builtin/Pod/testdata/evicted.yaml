apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Never}
status:
  phase: Failed
  message: the node is out of disk
  containerStatuses:
    - name: a
      state:
        terminated: {exitCode: 137}
