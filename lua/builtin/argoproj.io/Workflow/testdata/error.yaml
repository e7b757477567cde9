apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: build}
status: {phase: Error, message: no such template}
