apiVersion: batch/v1
kind: Job
metadata:
  name: report
  namespace: team-a
spec:
  suspend: false
  template:
    spec:
      containers:
        - name: main
          image: registry.example.com/web:1
      restartPolicy: Never
      volumes:
        - name: scratch
          emptyDir: {}
status:
  active: 1
  conditions:
    - type: FailureTarget
      status: 'True'
      reason: ManuallyTerminated
      message: Job was terminated explicitly through Argo CD
      lastTransitionTime: '2030-01-02T03:04:05Z'
