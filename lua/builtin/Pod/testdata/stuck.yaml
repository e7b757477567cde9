apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Always}
status:
  phase: Pending
  containerStatuses:
    - name: a
      state:
        waiting: {reason: ErrImagePull, message: no image}
    - name: b
      state:
        waiting: {reason: ContainerCreating, message: soon}
    - name: c
      state:
        waiting: {reason: CreateContainerConfigError, message: no key}
    - name: d
      state:
        waiting: {reason: CrashLoopBackOff, message: crashed}
