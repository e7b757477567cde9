# The ten rules of policy.yaml in CEL. It cannot know the project, so the namespace stands in for it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: bench
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
  variables:
    - {name: pod, expression: object.spec.template.spec}
    - {name: containers, expression: "variables.pod.containers + variables.pod.?initContainers.orValue([])"}
  validations:
    - {message: registry, expression: "variables.containers.all(c, c.image.startsWith('registry.example.com/'))"}
    - {message: no-latest, expression: "variables.containers.all(c, !c.image.endsWith(':latest'))"}
    - {message: replicas, expression: "object.spec.replicas <= 10"}
    - {message: team-label, expression: "object.metadata.?labels.?team.orValue('') == request.namespace"}
    - {message: unprivileged, expression: "variables.containers.all(c, !c.?securityContext.?privileged.orValue(false))"}
    - {message: non-root, expression: "variables.pod.?securityContext.?runAsNonRoot.orValue(false) == true"}
    - {message: no-host-network, expression: "!variables.pod.?hostNetwork.orValue(false)"}
    - {message: no-host-path, expression: "variables.pod.?volumes.orValue([]).all(v, !has(v.hostPath))"}
    - message: memory-limit
      expression: "variables.containers.all(c, quantity(c.resources.limits.memory).compareTo(quantity('2Gi')) <= 0)"
    - message: same-account
      expression: "oldObject == null || variables.pod.serviceAccountName == oldObject.spec.template.spec.serviceAccountName"
