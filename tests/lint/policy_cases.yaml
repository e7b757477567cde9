# Each case is a policy's spec, and what lint says of it: nothing, or one problem as "SEVERITY CODE: WORDS".
# `require: [[SELECTOR, RULE...]]` is short for entries; a selector is "group/Kind" or "workloads".
workloads:
  - require: [[workloads, 'all(images; startswith("ghcr.io/"))', podspec.hostNetwork != true, .spec.replicas <= 5]]
  - require: [[workloads, .spec.strategy.canary == null, .spec.workloadRef == null, .spec.suspend != true]]
  - require: [[workloads, '(.spec.jobTemplate.spec.template.spec // .spec.template.spec // .spec).hostPID != true']]
  - require: [[workloads, '.kind != "Pod" or .spec.hostPID != true']]
  - {require: [[workloads, .spec.replica <= 5]], says: "error unknown-path: did you mean `.spec.replicas`?"}
  - {require: [[workloads, 'all(containers; .imag != "")']], says: "error unknown-path: did you mean `.image`?"}
  - {require: [[workloads, .spec.hostPID != true]], says: "warning pods-alone: write `podspec.hostPID`"}
  - {require: [[workloads, .spec.template.spec.hostPID != true]], says: "warning pods-alone: a Pod and a CronJob"}
  - {clusterResourceBlacklist: [[workloads]], says: "error wrong-scope: move the entry to namespaceResourceBlacklist"}
  - namespaceResourceWhitelist: [[workloads], [/Service, .spec.type == "ClusterIP"], ["apps/*", "true"]]
  - namespaceResourceWhitelist: [["apps/*"], [workloads, "true"]]
  - {namespaceResourceWhitelist: [[workloads], [batch/Job, "true"]], says: "error shadowed-entry: limits nothing"}
  - {namespaceResourceWhitelist: [["*/*"], [workloads, "true"]], says: "error shadowed-entry: limits nothing"}
  - {namespaceResourceBlacklist: [[workloads], [workloads, "true"]], says: "warning shadowed-entry: denies all"}

a policy's own workloads:
  - workloads: &function [{group: serving.example.com, kind: Function, podTemplate: .spec.template}]
    require: [[workloads, .spec.traffic == null, podspec.containerConcurrency != 0]]
  - {workloads: *function, require: [[workloads, .spec.replica <= 5]], says: "warning unknown-path: `.spec.replicas`"}
  - {workloads: *function, require: [[workloads, 'all(containers; .tag != "")']], says: "warning unknown-path: .tag"}
  - workloads: *function
    require: [[workloads, 'all(images; startswith("ghcr.io"))']]
    says: "warning loose-match: end the prefix"
  - workloads: *function
    defs: "def few: .spec.replica < 3;"
    require: [[apps/Deployment, few]]
    says: "error unknown-path: `.spec.replicas`"
  - workloads: [{group: example.com, kind: Gadget, podTemplate: .spec.pod}]
  - workloads: [{group: example.com, kind: Gadget, podTemplate: .spec.pods}]
    says: "error unknown-path: spec.workloads[0].podTemplate: `.spec.pods` does not exist in Gadget"
  - workloads: [{group: apps, kind: Function, podTemplate: .spec.template}]
    says: "error unknown-kind: spec.workloads[0].kind: the group \"apps\" has no kind"
  - workloads: [{group: example.com, kind: gadgets, podTemplate: .spec.pod}]
    says: "warning unknown-kind: write `kind: Gadget`"

pods alone:
  - {require: [&pod [/Pod, 'all(images; startswith("ghcr.io/"))']], says: "warning pods-alone: `selects: workloads`"}
  - {require: [*pod, [apps/Deployment, .spec.replicas < 5]], use: [pinned-images], says: "warning pods-alone: write"}
  - {namespaceResourceBlacklist: [[/Pod, .spec.hostPID == true]], says: "warning pods-alone: write"}
  - {namespaceResourceWhitelist: [*pod, [batch/Job]], says: "warning pods-alone: add an entry to `require`"}
  - namespaceResourceWhitelist: [*pod, [/ConfigMap]]
  - require: [*pod, [apps/Deployment, 'all(.spec.template.spec.containers[]; .image | startswith("ghcr.io/"))']]
  - require: [[/Pod, '.metadata.annotations["argocd.argoproj.io/hook"] != null']]
  - require: [[/Pod, '.kind == "Pod" and .spec.restartPolicy == "Never"']]
  - namespaceResourceBlacklist: [[/Pod]]

other versions:
  - require: [[&hpa autoscaling/HorizontalPodAutoscaler, &metrics 'all(.spec.metrics[]?; .type == "Resource")']]
    says: >-
      warning other-version: as autoscaling/v1, which has no `.spec.metrics`, so a manifest in that version can go
      around these rules; add the validation `.apiVersion == "autoscaling/v2"` to this entry
  - require: [[*hpa, *metrics, &pinned .apiVersion == "autoscaling/v2"]]
  - require: [[*hpa, *metrics], ["autoscaling/*", *pinned]]
  - {require: [[*hpa, *metrics]], namespaceResourceBlacklist: [[*hpa, .apiVersion == "autoscaling/v1"]]}
  - require: [[*hpa, *metrics, .spec.scaleTargetRef.apiVersion == "apps/v1"]]
    says: "warning other-version: autoscaling/v1"
  - require: [[*hpa, *metrics], {group: autoscaling, kind: "*", name: one, validation: [{jq: *pinned}]}]
    says: "warning other-version: autoscaling/v1"
  - require: [[*hpa, *metrics], {group: autoscaling, kind: "*", mode: audit, validation: [{jq: *pinned}]}]
    says: "warning other-version: autoscaling/v1"
  - {namespaceResourceBlacklist: [[*hpa, .spec.behavior != null]], says: "warning other-version: `require`"}
  - {require: [[*hpa, .spec.targetCPUUtilizationPercentage != 100]], says: "warning other-version: as autoscaling/v2"}
  - require: [[*hpa, *metrics, .spec.targetCPUUtilizationPercentage != 100]]
  - require: [[*hpa, .spec.maxReplicas <= 10]]
  - require: [[*hpa, *metrics, .spec.behavior != null and .spec.maxReplicas <= 10]]
  - {require: [[*hpa, .spec.metric == null]], says: "error unknown-path: `.spec.metrics`"}
  - require: [[resource.k8s.io/ResourceClaim, 'all(.spec.devices.requests[]?; .exactly.adminAccess != true)']]
  - {require: [[example.com/Gadget, .spec.public != true]], says: "warning other-version: as example.com/v1beta1"}
  - require: [[example.com/Gadget, .spec.pod != 1 or .spec.size != 1]]

applications:
  - applications: [{jq: '.spec.project != "default" and all(.spec.sources[]?; .helm.anything == null)'}]
  - applications: [{jq: '.spec.source.repoUrl != ""'}]
    says: "error unknown-path: does not exist in Application; did you mean `.spec.source.repoURL`?"
  - {applications: [{jq: .spec.ofALaterRelease == null}], says: "warning unknown-path: Application"}
  - {applications: [{jq: .spec.syncPolicy.automated.prune == "true"}], says: "error constant-comparison: a boolean"}
  - require: [[argoproj.io/Application, .spec.ofALaterRelease == null]]

variables:
  - require:
      - - workloads
        - $cluster.name != "prod" and $cluster.server != ""
        - $application.spec.destination.namespace == $namespaceObject.metadata.name
        - $appProject.metadata.labels.tier == "prod" or any($appProject.spec.sourceRepos[]?; . == "*")
  - {require: [["*/*", $cluster.nam != "prod"]], says: "error unknown-path: did you mean `$cluster.name`?"}
  - {require: [["*/*", $cluster != "prod"]], says: "error constant-comparison: is an object"}
  - {require: [["*/*", $application.spec.projet != ""]], says: "error unknown-path: `$application.spec.project`?"}
  - {require: [["*/*", $application.status == null]], says: "warning unknown-path: metadata and spec of an Application"}
  - {require: [["*/*", $appProject.metadata.label.a == ""]], says: "error unknown-path: `$appProject.metadata.labels`"}
  - require: [["*/*", '.kind == "Pod" or $namespaceObject.labels.tier == "prod"']]
    says: "error unknown-path: does not exist in Namespace; did you mean `$namespaceObject.metadata.labels`?"

lookups:
  - lookups: &budgets [{name: budgets, group: policy, kind: PodDisruptionBudget}]
    require: [[workloads, 'any($lookups.budgets[]; .spec.selector.matchLabels.app == "web")']]
  - lookups: *budgets
    require: [[workloads, 'any($lookups.budgets[]; .spec.selecter != null)']]
    says: "error unknown-path: does not exist in PodDisruptionBudget; did you mean `.spec.selector`?"
  - {lookups: *budgets, require: [[workloads, $lookups.budgets > 0]], says: "error constant-comparison: is a list"}
  - {lookups: *budgets, require: [[workloads, '$lookups.budget == []']], says: "error invalid-rule: no lookup named"}
  - {lookups: *budgets, require: [[workloads, "true"]], says: "warning unused-lookup: `$lookups.budgets`"}
  - lookups: *budgets
    defs: "def budgets: $lookups.budgets;"
    applications: [{jq: "true", messageJq: budgets | length | tostring}]
  - lookups: [{name: all, group: example.com, kind: Gadget}, {name: apps, group: argoproj.io, kind: ApplicationSet}]
    require: [[/Service, 'all($lookups.all[]; .spec.public != true) and all($lookups.apps[]; .spec.any != 1)']]
  - lookups: [{name: all, group: other.example.com, kind: Gizmo}]
    require: &reads [[/Service, '$lookups.all == []']]
    says: "error unknown-kind: pass its CRD to --schema"
  - lookups: [{name: all, group: extensions, kind: Ingress}]
    require: *reads
    says: "error unknown-kind: write `group: networking.k8s.io`"

# Here `key` is that of a lookup on Ingresses, which a rule on Ingresses reads.
keys:
  - key: .spec.rules[]?.host
  - key: (.spec.rules // [])[].host
  - key: .spec.rules[]?.host | values | ascii_downcase
  - key: .spec.rules[]?.host // empty | ascii_downcase
  - key: .metadata.name | split("-")[0]
  - key: if .spec.rules then .spec.rules[].host else empty end
  - key: try .spec.rules[].host
  - key: hosts
  - {key: ".spec.rules[].host", says: "warning failing-key: write `.spec.rules[]?`"}
  - {key: ".spec.tls[].hosts[]?", says: "warning failing-key: write `.spec.tls[]?`"}
  - {key: ".spec.rules[]?.http.paths[].path", says: "warning failing-key: http.paths[]?`"}
  - {key: ".spec.rules[]?.host | ascii_downcase", says: "warning failing-key: write `values | ascii_downcase`"}
  - {key: ".spec.rules[]?.hots", says: "error unknown-path: spec.lookups[0].key: `.spec.rules[].hots`"}
  - lookups: [{name: all, group: storage.k8s.io, kind: StorageClass, key: .spec.storageClassName // .metadata.name}]
    require: [&claim [/PersistentVolumeClaim, '$lookups.all != []']]
  - lookups: [{name: all, group: storage.k8s.io, kind: StorageClass, key: .spec.storageClassName}]
    require: [*claim]
    says: "error unknown-path: does not exist in StorageClass"

# The AppProjects team-a and team-b are at hand. Only team-a has the label tier: prod.
projects:
  - projects: ["team-*", "!team-a"]
  - projects: [still-to-come]
  - {projects: ["team-*", "!tema-a"], says: "note unmatched-exclusion: leaves out no AppProject"}
  - projectSelector: {matchLabels: {tier: prod}}
  - {projects: ["team-*", "!team-?"], says: "warning no-projects: spec.projects: its exclusions leave no AppProject"}
  - {projectSelector: {matchLabels: {tier: pord}}, says: "warning no-projects: spec.projectSelector: it leaves no"}
  - {projects: ["team-*"], use: [protect-crds], exceptions: [{rule: protect-crds, project: "*-b"}]}
  - projectSelector: {matchLabels: {tier: prod}}
    use: [protect-crds]
    exceptions: [{rule: protect-crds, project: "*-b"}]
    says: "note unmatched-exception: matches no project"
