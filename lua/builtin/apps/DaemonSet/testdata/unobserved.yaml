apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web, generation: 3}
status: {observedGeneration: 2}
