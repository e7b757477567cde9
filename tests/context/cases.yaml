# `policy` is the spec of the ProjectPolicy shop; `beside` are further documents for -p. `object` is the ConfigMap
# shop/tuning unless given, and only the first object's findings count. `old` and `inventory` go to those flags.
# `findings` are as in tests/policy/verdict_cases.yaml; `refused` is part of the message of exit status 2.
parts:
  - &any {group: "*", kind: "*"}
  - &maps {group: "", kind: ConfigMap}
  - &map {apiVersion: v1, kind: ConfigMap}
  - &near {<<: *map, metadata: {name: near, namespace: shop}, data: {colour: red}}
  - &far {<<: *map, metadata: {name: far, namespace: mall}, data: {colour: red}}
  - &blue {<<: *map, metadata: {name: blue, namespace: shop}, data: {colour: blue}}
  - &bare {<<: *map, metadata: {name: bare, namespace: mall}}
  - &here {name: maps, <<: *maps}
  - &everywhere {<<: *here, scope: cluster}
  - &by-colour {<<: *everywhere, key: .data.colour}
  - &names {require: [{<<: *any, validation: [{name: names, jq: '[$lookups.maps[].metadata.name] == $params.names'}]}]}
  - &space {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}
  - &app {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: till, namespace: argocd, labels: {tier: gold}},
          spec: {project: shop, destination: {name: prod, namespace: shop}}, status: {health: {status: Healthy}}}
  - &function {apiVersion: run.example/v1, kind: Function, metadata: {name: f, namespace: shop},
               spec: {pods: [{spec: {containers: [{image: "mine/f:1"}]}}]}}
  - &functions {group: run.example, kind: Function, podTemplate: ".spec.pods[0]"}
  - &ours {selects: workloads, validation: [{name: ours, jq: 'all(images; startswith("ours/"))'}]}
  - &never {require: [{<<: *any, validation: [{name: never, jq: "false"}]}]}

  - &tracked {name: tuning, namespace: shop, annotations: {argocd.argoproj.io/tracking-id: "till:/ConfigMap:shop/tuning"}}
  - &was {<<: *map, metadata: *tracked, data: {colour: red, size: small}}
  - &resized {<<: *was, data: {colour: red, size: large}}
  - &repainted {<<: *was, data: {colour: green, size: small}}
  - &is-blue {name: blue, jq: .data.colour == "blue"}
  - &is-small {name: small, jq: .data.size == "small"}
  - &lenient {existingViolations: allow}
  - &wants-blue {<<: *lenient, require: [{<<: *maps, validation: [*is-blue]}]}
  - &web {apiVersion: apps/v1, kind: Deployment,
          metadata: {name: web, namespace: shop, annotations: {argocd.argoproj.io/tracking-id: "till:apps/Deployment:shop/web"}}}
  - &on-deployments {group: apps, kind: Deployment}
  - &scale {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web, namespace: shop}, spec: {replicas: 9}}

lookups:
  a lookup holds the judged object's namespace, without the object:
    policy: {<<: *names, lookups: [*here], params: {names: [blue, near]}}
    inventory: [*near, *far, *blue, {<<: *map, metadata: {name: tuning, namespace: shop}}]
    findings: []
  or the cluster, by namespace and name:
    {policy: {<<: *names, lookups: [*everywhere], params: {names: [far, blue, near]}}, inventory: [*near, *far, *blue], findings: []}
  a key narrows it:
    {policy: {<<: *names, lookups: [*by-colour], params: {names: [far, near]}}, inventory: [*near, *far, *blue, *bare], findings: []}
  a key and a namespace narrow it together:
    {policy: {<<: *names, lookups: [{<<: *here, key: .data.colour}], params: {names: [near]}}, inventory: [*near, *far, *blue], findings: []}
  null is no key:
    {policy: {<<: *names, lookups: [{<<: *everywhere, key: .data.shape}], params: {names: []}}, inventory: [*near], findings: []}
  an object that shares two keys is there once:
    policy: {<<: *names, lookups: [{<<: *everywhere, key: ".data.colour, .kind"}], params: {names: [far]}}
    inventory: [*far]
    findings: []
  a Namespace looks into itself:
    project: {clusterResourceWhitelist: [*any]}
    policy: {<<: *names, lookups: [*here], params: {names: [near]}}
    object: *space
    inventory: [*near, *far]
    findings: []
  a kind without namespaces is in every one:
    policy: {<<: *names, lookups: [{name: maps, group: "", kind: Namespace}], params: {names: [shop]}}
    inventory: [*space]
    findings: []
  manifests replace what is there, and hooks do not:
    policy: {<<: *names, lookups: [*by-colour], params: {names: [blue]}}
    object:
      - {<<: *near, metadata: {name: first, namespace: shop}}
      - {<<: *near, data: {colour: blue}}
      - {<<: *blue, data: {colour: red}}
      - {<<: *near, metadata: {name: hook, namespace: shop, annotations: {argocd.argoproj.io/hook: PreSync}}}
      - {<<: *near, metadata: {name: skipped, namespace: shop, annotations: {argocd.argoproj.io/hook: Skip}}}
    inventory: [*near, *blue]
    findings: []
  a manifest cannot stand in for another project's object:
    policy: {<<: *names, lookups: [*by-colour], params: {names: [far]}}
    beside: [{<<: *app, spec: {project: mall}, status: {resources: [{kind: ConfigMap, namespace: mall, name: far}]}}]
    object: [*near, {<<: *far, data: {colour: blue}}]
    inventory: [*far]
    findings: []
  looked-up objects have their defaults:
    policy: {lookups: [{name: all, group: "", kind: Service}], require: [{<<: *maps, validation: [{jq: '$lookups.all[0].spec.type == "ClusterIP"'}]}]}
    inventory: [{apiVersion: v1, kind: Service, metadata: {name: s, namespace: shop}, spec: {}}]
    findings: []
  a key that fails on another object is an error that names it:
    policy: {<<: *names, lookups: [{<<: *everywhere, key: ".data[]"}], params: {names: []}}
    inventory: [*bare]
    findings: [names error]
    says: its key fails on the ConfigMap mall/bare
  but only within the lookup's scope:
    {policy: {<<: *names, lookups: [{<<: *here, key: ".data[]"}], params: {names: []}}, inventory: [*bare], findings: []}
  a failed lookup spares the rules that do not read it:
    policy:
      lookups: [{<<: *here, key: error("no")}]
      require: [{<<: *maps, validation: [{name: reads, jq: "$lookups.maps == []"}, {name: plain, jq: "true"}]}]
    findings: [reads error]
  and those behind a guard:
    policy:
      lookups: [{<<: *here, key: error("no")}]
      namespaceResourceBlacklist: [{<<: *maps, validation: [{jq: "false"}, {jq: "$lookups.maps != []"}]}]
    findings: []
  in a whitelist it leaves the next entry its turn:
    policy:
      lookups: [{<<: *here, key: error("no")}]
      namespaceResourceWhitelist:
        - {<<: *maps, validation: [{jq: "true"}, {jq: "$lookups.maps == []"}]}
        - {<<: *maps, validation: [{jq: .data.colour == "red"}]}
    findings: []
  a message reads a lookup:
    policy:
      lookups: [*here]
      require: [{<<: *maps, validation: [{name: alone, jq: "$lookups.maps == []", messageJq: '"See \($lookups.maps[0].data.colour)."'}]}]
    inventory: [*blue]
    findings: [alone fail]
    says: See blue.
  an object in the inventory makes its kind known:
    {policy: {<<: *names, lookups: [{name: maps, group: run.example, kind: Function}], params: {names: [f]}}, inventory: [*function], findings: []}
  an unknown kind: {policy: {lookups: [{name: a, group: "", kind: ConfigMaps}]}, refused: "spec.lookups[0].kind: the kind ConfigMaps"}
  Secrets: {policy: {lookups: [{name: a, group: "", kind: Secret}]}, refused: Secrets cannot be looked up}
  a wildcard: {policy: {lookups: [{name: a, group: "", kind: "S*"}]}, refused: must be one kind}
  a key that is no jq: {policy: {lookups: [{<<: *here, key: ".a |"}]}, refused: "spec.lookups[0].key: does not compile"}
  a key with a variable: {policy: {lookups: [{<<: *here, key: $project}]}, refused: cannot read a variable}
  a name that jq cannot spell: {policy: {lookups: [{<<: *here, name: my-maps}]}, refused: only letters}
  a name given twice: {policy: {lookups: [*here, *everywhere]}, refused: has the name maps too}
  a mistyped scope: {policy: {lookups: [{<<: *here, scope: Cluster}]}, refused: must be namespace or cluster}
  a mistyped name in a rule: {policy: {<<: *names, lookups: [{<<: *here, name: map}]}, refused: there is no lookup named "maps"}

variables:
  each has its value:
    policy:
      require:
        - <<: *maps
          validation:
            - jq: '$cluster.name == "prod"'
            - jq: '$application.metadata.labels.tier == "gold" and ($application | keys) == ["metadata", "spec"]'
            - jq: '$appProject.spec.destinations[0].namespace == "shop*" and $appProject.status == null'
            - jq: '$namespaceObject.metadata.labels == {tier: "gold", "kubernetes.io/metadata.name": "shop"}'
    beside: [*app]
    inventory: [*space]
    flags: [--app, till]
    findings: []
  what is not given is null, with a note:
    policy: {require: [{<<: *maps, validation: [{jq: '[$application, $namespaceObject, $cluster.name] == [null, null, "in-cluster"]'}]}]}
    findings: []
    says: pass --inventory
  an unknown half of the cluster is an error:
    policy: {require: [{<<: *maps, validation: [{name: prod, jq: '$cluster.name != "prod"'}]}]}
    flags: [--server, "https://prod.example"]
    findings: [prod error]
  a rule's own variable may have one of these names:
    policy: {require: [{<<: *maps, validation: [{jq: '.data as $lookups | .metadata as $cluster | $lookups.colour == "red" and $cluster.name == "tuning"'}]}]}
    flags: [--server, "https://prod.example"]
    findings: []

workloads:
  other kinds are not selected: {policy: {require: [*ours]}, object: *function, findings: []}
  until the policy names them: {policy: {require: [*ours], workloads: [*functions]}, object: *function, findings: [ours fail]}
  the built-in ones stay:
    policy: {require: [*ours], workloads: [*functions]}
    object: {<<: *web, spec: {template: {spec: {containers: [{image: mine/web}]}}}}
    findings: [ours fail]
  the policy's defs and changed() see them:
    policy: {workloads: [*functions], defs: "def first_image: first(images);",
             require: [{selects: workloads, validation: [{jq: 'first_image == "mine/f:1" and (changed(podspec) | not)'}]}]}
    object: *function
    old: *function
    findings: []
  a template that is no path: {policy: {workloads: [{<<: *functions, podTemplate: ".a | .b"}]}, refused: must be a plain path}
  a built-in kind: {policy: {workloads: [{<<: *on-deployments, podTemplate: .spec}]}, refused: is a workload already}
  selects beside a kind: {policy: {require: [{<<: *ours, kind: Pod}]}, refused: stands for a group and a kind}
  selects in an AppProject: {project: {namespaceResourceWhitelist: [*ours]}, refused: move the entry to a ProjectPolicy}
  a Scale is judged as its workload:
    policy: {require: [{<<: *on-deployments, validation: [{name: few, jq: ".spec.replicas <= 3 or .spec.paused == true"}]}]}
    object: *scale
    inventory: [{<<: *web, spec: {replicas: 1}}]
    findings: [few fail]

projects:
  an exclusion leaves a project out: {policy: {<<: *never, projects: ["*", "!sh*"]}, findings: []}
  exclusions alone mean all other projects: {policy: {<<: *never, projects: ["!mall"]}, findings: [never fail]}
  a selector chooses by label:
    {policy: {<<: *never, projectSelector: {matchExpressions: [{key: tier, operator: In, values: [gold]}]}}, findings: [never fail]}
  and leaves out the rest: {policy: {<<: *never, projectSelector: {matchLabels: {tier: tin}}}, findings: []}
  a project must match both: {policy: {<<: *never, projects: [mall], projectSelector: {}}, findings: []}
  a selector left blank: {policy: {projectSelector: {matchLabels: null}}, refused: "matchLabels: is missing"}
  a mistyped operator: {policy: {projectSelector: {matchExpressions: [{key: a, operator: in, values: [b]}]}}, refused: must be In or NotIn}
  grants go by name: {policy: {projectSelector: {}, secrets: [{namespace: a, name: b}]}, refused: has no projectSelector}
  a set in two modes: {policy: {use: [pinned-images, {name: pinned-images, mode: warn}]}, refused: listed in two modes}

existing violations:
  a change beside the rule only warns: {policy: *wants-blue, old: *was, object: *resized, findings: [blue fail warn], says: existing violation}
  a change to what it reads is denied: {policy: *wants-blue, old: *was, object: *repainted, findings: [blue fail]}
  they are denied by default: {policy: {<<: *wants-blue, existingViolations: deny}, old: *was, object: *resized, findings: [blue fail]}
  a new one beside it is denied:
    {policy: {<<: *lenient, require: [{<<: *maps, validation: [*is-blue, *is-small]}]}, old: *was, object: *resized, findings: [blue fail warn, small fail]}
  an adoption is not covered:
    {policy: *wants-blue, old: {<<: *was, metadata: {name: tuning, namespace: shop}}, object: *resized, findings: [blue fail]}
  nor another project's object:
    {policy: *wants-blue, beside: [{<<: *app, spec: {project: mall}}], old: *was, object: *resized, findings: [blue fail]}
  nor a deletion:
    policy: {<<: *lenient, require: [{<<: *maps, operations: ["*"], validation: [*is-blue]}]}
    object: *was
    flags: [--operation, DELETE]
    findings: [blue fail]
  nor a kind that is not allowed:
    {policy: {<<: *lenient, namespaceResourceBlacklist: [*maps]}, old: *was, object: *resized, findings: ["spec.namespaceResourceBlacklist[0] fail"]}
  nor a rule on other objects, on the user, or against updates:
    policy:
      <<: *lenient
      lookups: [*here]
      require:
        - <<: *maps
          validation: [{name: others, jq: "$lookups.maps != []"}, {name: user, jq: '$user == "nobody"'}, {name: frozen, jq: '$operation == "CREATE"'}]
        - {<<: *maps, operations: [UPDATE], validation: [{name: immutable, jq: "false"}]}
    old: *was
    object: *resized
    findings: [others fail, user fail, frozen fail, immutable fail]
  an error that the old object had is one:
    {policy: {<<: *lenient, require: [{<<: *maps, validation: [{name: number, jq: ".data.colour | tonumber > 1"}]}]}, old: *was, object: *resized, findings: [number error warn]}
  so is a blacklist entry that held:
    {policy: {<<: *lenient, namespaceResourceBlacklist: [{<<: *maps, validation: [{name: red, jq: .data.colour == "red"}]}]}, old: *was, object: *resized, findings: [red fail warn]}
  and a whitelist entry that did not:
    {policy: {<<: *lenient, namespaceResourceWhitelist: [{<<: *maps, validation: [*is-blue, {jq: .data.size != null}]}]}, old: *was, object: *resized, findings: [blue fail warn]}
  whose old failure hides no new one:
    {policy: {<<: *lenient, namespaceResourceWhitelist: [{<<: *maps, validation: [*is-blue, *is-small]}]}, old: *was, object: *resized, findings: [blue fail]}
  a field that is only tested for counts with its content:
    policy: {<<: *lenient, require: [{<<: *on-deployments, validation: [{name: host, jq: "all(podspec.volumes[]; .hostPath == null)"}]}]}
    old: {<<: *web, spec: {template: {spec: {volumes: [{name: a, hostPath: {path: /tmp}}]}}}}
    object: {<<: *web, spec: {template: {spec: {volumes: [{name: a, hostPath: {path: /}}]}}}}
    findings: [host fail]
  a restart is no change to a rule that reads every annotation:
    policy: {<<: *lenient, require: [{<<: *on-deployments, validation: [{name: noted, jq: 'podtemplate.metadata.annotations // {} | keys | any(startswith("note"))'}]}]}
    old: {<<: *web, spec: {template: {}}}
    object: {<<: *web, spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}}
    findings: [noted fail warn]

inventories:
  a manifest is applied to its object, which keeps what others set:
    policy: &wants-gold {require: [{<<: *maps, validation: [{name: gold, jq: '$namespaceObject.metadata.labels.tier == "gold"'}]}]}
    inventory: [*space]
    object: [*near, &bare-space {<<: *space, metadata: {name: shop}}]
    findings: []
  and loses what its last manifest set:
    policy: *wants-gold
    inventory:
      - {<<: *space, metadata: {name: shop, labels: {tier: gold}, annotations: {
          kubectl.kubernetes.io/last-applied-configuration: '{"metadata": {"name": "shop", "labels": {"tier": "gold"}}}'}}}
    object: [*near, *bare-space]
    findings: [gold fail]
  a missing Namespace is noted:
    policy: *wants-gold
    inventory: [*far]
    findings: [gold fail]
    says: --inventory lacks the Namespace shop
  an object that is judged as new although it is there is noted:
    policy: {lookups: [*here], require: [{<<: *maps, validation: [{name: first, jq: '$oldObject != null or $lookups.maps == []'}]}]}
    inventory: [*near, *blue]
    object: *near
    findings: [first fail]
    says: give that file to --old too

rules that cannot be traced:
  an unknown half of the cluster is still an error:
    policy: {require: [{<<: *maps, validation: [{name: half, jq: 'label $out | $cluster.name != "prod", break $out'}]}]}
    flags: [--server, "https://prod.example.com"]
    findings: [half error]
  so is all of it:
    policy: {require: [{<<: *maps, validation: [{name: half, jq: 'all($cluster[]; . != "prod")'}]}]}
    flags: [--server, "https://prod.example.com"]
    findings: [half error]
  the known half is not:
    policy: {require: [{<<: *maps, validation: [{name: half, jq: 'label $out | $cluster.server != "", break $out'}]}]}
    flags: [--server, "https://prod.example.com"]
    findings: []
  a misspelt lookup is still refused:
    policy: {lookups: [*here], require: [{<<: *maps, validation: [{jq: 'label $out | $lookups.mpas == null, break $out'}]}]}
    refused: there is no lookup named "mpas"
