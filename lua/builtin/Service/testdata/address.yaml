apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer}
status:
  loadBalancer:
    ingress:
      - {hostname: web.example.com}
