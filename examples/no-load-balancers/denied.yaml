apiVersion: v1
kind: Service
metadata:
  name: reports-public
  namespace: team-c
spec:
  type: LoadBalancer
  selector:
    app: reports
  ports:
    - port: 80
