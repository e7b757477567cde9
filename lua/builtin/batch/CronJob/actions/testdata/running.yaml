apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  namespace: team-a
  uid: 0b1c2d3e-0000-4000-8000-000000000001
spec:
  schedule: 0 6 * * *
  suspend: false
  jobTemplate:
    metadata:
      labels:
        app: report
    spec:
      template:
        spec:
          containers:
            - name: main
              image: registry.example.com/web:1
          restartPolicy: Never
          volumes:
            - name: scratch
              emptyDir: {}
