apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web, generation: 2}
status: {observedGeneration: 2, desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 2}
