apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Never}
status:
  phase: Pending
  message: not started
  containerStatuses:
    - name: a
      state:
        waiting: {reason: ImagePullBackOff, message: no image}
