apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Never}
status:
  phase: Failed
  initContainerStatuses:
    - name: fetch
      state:
        terminated: {exitCode: 0}
    - name: migrate
      state:
        terminated: {exitCode: 3}
  containerStatuses:
    - name: a
      state:
        terminated: {exitCode: 1}
