apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {restartPolicy: Never}
status: {phase: Succeeded}
