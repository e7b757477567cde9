apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
