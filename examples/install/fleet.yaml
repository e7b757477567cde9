# Installs projectgate in each managed cluster that has the label below, in the same project as hub.yaml.
# First give the cluster its Secret `hub`: steps 1 and 2 of docs/operate/hub-and-spoke.md.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: projectgate, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - clusters:
        selector:
          matchLabels: {projectgate.dev/install: "true"}
  # A cluster that loses its label keeps its gate.
  syncPolicy: {preserveResourcesOnDeletion: true}
  template:
    metadata:
      name: "projectgate-{{ .nameNormalized }}"
    spec:
      project: projectgate
      source:
        repoURL: registry.example.com/charts
        chart: projectgate
        targetRevision: 0.2.0
        helm:
          releaseName: projectgate
          valuesObject:
            image: {repository: registry.example.com/projectgate}
            hub: {kubeconfigSecret: hub}
            cluster: {server: "{{ .server }}", name: "{{ .name }}"}
      destination: {server: "{{ .server }}", namespace: projectgate}
      syncPolicy:
        automated: {prune: true}
        retry: {limit: 5}
