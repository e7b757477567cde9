# The rules of policy.yaml. The caller's package says where the object, the project and its params come from.
package rules

pod := input.object.spec.template.spec

containers := array.concat(pod.containers, object.get(pod, "initContainers", []))

deployment contains "registry" if {
	some container in containers
	not startswith(container.image, input.params.registry)
}

deployment contains "no-latest" if {
	some container in containers
	endswith(container.image, ":latest")
}

deployment contains "replicas" if input.object.spec.replicas > input.params.maxReplicas

deployment contains "team-label" if not input.object.metadata.labels.team == input.project

deployment contains "unprivileged" if {
	some container in containers
	container.securityContext.privileged
}

deployment contains "non-root" if not pod.securityContext.runAsNonRoot

deployment contains "no-host-network" if pod.hostNetwork

deployment contains "no-host-path" if {
	some volume in pod.volumes
	volume.hostPath
}

deployment contains "memory-limit" if {
	some container in containers
	not modest_memory(container)
}

deployment contains "same-account" if pod.serviceAccountName != input.old.spec.template.spec.serviceAccountName

modest_memory(container) if units.parse(container.resources.limits.memory) <= 2147483648

default broken := set()

broken := deployment if input.object.kind == "Deployment"

broken := {"team-label"} if {
	input.object.kind == "ConfigMap"
	not input.object.metadata.labels.team == input.project
}

broken := {"not-preinstalled"} if {
	input.object.kind == "CustomResourceDefinition"
	input.object.spec.group == "argoproj.io"
}
