apiVersion: apps/v1
kind: Deployment
metadata: {name: web, generation: 3}
spec: {replicas: 3, paused: true}
status: {observedGeneration: 2}
