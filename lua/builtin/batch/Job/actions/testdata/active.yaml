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
