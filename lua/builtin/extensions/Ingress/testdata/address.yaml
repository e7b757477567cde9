apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: web}
status:
  loadBalancer:
    ingress:
      - {hostname: web.example.com}
