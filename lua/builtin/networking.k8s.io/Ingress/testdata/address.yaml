apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
status:
  loadBalancer:
    ingress:
      - {hostname: web.example.com}
