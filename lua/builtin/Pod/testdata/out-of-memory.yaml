apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Never}
status:
  phase: Failed
  containerStatuses:
    - name: a
      state:
        terminated: {exitCode: 137, reason: OOMKilled}
