# OPA as a webhook. It finds the project with two look-ups, and trusts the tracking id.
package admission

request := input.request

# A CRD has no tracking id.
default app := "team-0-app-0"

app := split(request.object.metadata.annotations["argocd.argoproj.io/tracking-id"], ":")[0]

project := data.applications[app].spec.project

broken := rules if {
	subject := {
		"object": request.object,
		"old": request.oldObject,
		"project": project,
		"params": data.policies[project].spec.params,
	}
	rules := data.rules.broken with input as subject
}

response := {"uid": request.uid, "allowed": true} if {
	count(broken) == 0
} else := {"uid": request.uid, "allowed": false, "status": {"code": 403, "message": concat("; ", broken)}}

main := {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
