apiVersion: v1
kind: Service
metadata:
  name: reports
  namespace: team-c
spec:
  type: ClusterIP
  selector:
    app: reports
  ports:
    - port: 80
