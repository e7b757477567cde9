package main

deny contains rule if {
	subject := {"object": input, "project": "team-0", "params": data.policies["team-0"].spec.params}
	broken := data.rules.broken with input as subject
	some rule in broken
}
