# `project` is the spec of the AppProject shop, which may deploy to shop*; `policy` is that of a ProjectPolicy that
# covers it. `object` is the ConfigMap shop/tuning, with data.colour red, unless given. `old` makes it an update.
# `findings` are all the findings, as "rule outcome [mode]". The object is denied if one has no mode.
parts:
  - &any {group: "*", kind: "*"}
  - &maps {group: "", kind: ConfigMap}
  - &pass {name: pass, jq: .data.colour == "red"}
  - &miss {name: miss, jq: .data.colour == "blue"}
  - &boom {name: boom, jq: error("boom")}
  - &never {name: never, jq: "false"}
  - &spin {name: spin, jq: "def f: f; f"}
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "shop:read"}}
  - &space {apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}
  - &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: issuers.certs.example},
          spec: {group: certs.example}}
  - &hook {apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-, namespace: shop}}
  - &plain {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
  - &held {<<: *plain, metadata: {name: a, namespace: shop, finalizers: [one, two]}}
  - &nothing {require: [{<<: *any, validation: [*never]}]}
  - &own-crds {clusterResourceWhitelist: [{<<: *any, validation: [{name: own, jq: .spec.group == "shop.example"}]}]}
  - &delete [--operation, DELETE]

cases:
  # Whitelists
  a project allows namespaced kinds by default: {findings: []}
  a project denies cluster kinds by default: {object: *role, findings: [clusterResourceWhitelist fail]}
  a policy without a cluster whitelist sets no limit:
    {project: {clusterResourceWhitelist: [*any]}, policy: {}, object: *role, findings: []}
  a null whitelist in a project is absent: {project: {namespaceResourceWhitelist: null}, findings: []}
  an empty whitelist in a policy denies:
    {policy: {namespaceResourceWhitelist: []}, findings: [namespaceResourceWhitelist fail]}
  a policy cannot widen its project:
    {policy: {clusterResourceWhitelist: [*any]}, object: *role, findings: [clusterResourceWhitelist fail]}
  a namespace list does not judge cluster kinds:
    {project: {clusterResourceWhitelist: [*any], namespaceResourceBlacklist: [*any]}, object: *role, findings: []}
  a cluster list does not judge namespaced kinds: {project: {clusterResourceBlacklist: [*any]}, findings: []}
  a namespace on a cluster kind does not move it to the other lists:
    {object: {<<: *role, metadata: {name: r, namespace: shop}}, findings: [clusterResourceWhitelist fail]}
  kinds are matched in their case:
    {project: {namespaceResourceWhitelist: [{group: "", kind: configmap}]}, findings: [namespaceResourceWhitelist fail]}
  all four selectors are globs:
    {project: {namespaceResourceWhitelist: [{group: "*", kind: "Config*", name: "t?n*", namespace: "[r-t]hop"}]},
     findings: []}
  another namespace is not selected:
    {project: {namespaceResourceWhitelist: [{<<: *any, namespace: shop-2}]}, findings: [namespaceResourceWhitelist fail]}
  a malformed glob in a stock entry matches nothing:
    {project: {namespaceResourceBlacklist: [{group: "*", kind: "[Config"}]}, findings: []}
  an empty name in a stock entry is any name:
    {project: {clusterResourceWhitelist: [{<<: *any, name: ""}]}, object: *role, findings: []}
  a later entry may hold:
    {policy: {namespaceResourceWhitelist: [{<<: *any, validation: [*miss]}, {<<: *maps, validation: [*pass]}]},
     findings: []}
  an entry that holds spares a later runaway:
    {policy: {namespaceResourceWhitelist: [{<<: *any, validation: [*pass]}, {<<: *maps, validation: [*spin]}]},
     findings: []}
  an entry that holds does not spare the next list:
    policy:
      namespaceResourceWhitelist: [{<<: *any, validation: [*pass]}, {<<: *maps, validation: [*miss]}]
      namespaceResourceBlacklist: [{<<: *maps, validation: [*pass]}]
    findings: [pass fail]
  an error in a whitelist does not hold:
    {policy: {namespaceResourceWhitelist: [{<<: *any, validation: [*boom]}]}, findings: [boom error]}
  an error in a whitelist leaves the other entries:
    {policy: {namespaceResourceWhitelist: [{<<: *any, validation: [*boom]}, {<<: *maps, validation: [*pass]}]},
     findings: []}
  a whitelist entry stops at its first failure:
    {project: {namespaceResourceWhitelist: [{<<: *any, filters: [*pass, *miss, *boom]}]}, findings: [miss fail]}

  # Blacklists and require
  a blacklist denies on selection alone:
    {project: {namespaceResourceWhitelist: [*any], namespaceResourceBlacklist: [*maps]},
     findings: ["spec.namespaceResourceBlacklist[0] fail"]}
  a cluster blacklist takes a name:
    {project: {clusterResourceWhitelist: [*any], clusterResourceBlacklist: [{<<: *any, name: "kube-*"}]}, object: *space,
     findings: ["spec.clusterResourceBlacklist[0] fail"]}
  a guard keeps a blacklist's error from running:
    {policy: {namespaceResourceBlacklist: [{<<: *any, validation: [*miss, *boom]}]}, findings: []}
  an error in a blacklist denies:
    {policy: {namespaceResourceBlacklist: [{<<: *any, validation: [*pass, *boom]}]}, findings: [boom error]}
  require runs every validation:
    {policy: {require: [{<<: *any, validation: [*miss, *pass, *boom, *never]}]},
     findings: [miss fail, boom error, never fail]}
  require passes over what it does not select:
    {policy: {require: [{group: apps, kind: "*", validation: [*never]}]}, findings: []}
  require judges cluster kinds:
    {project: {clusterResourceWhitelist: [*any]}, policy: *nothing, object: *role, findings: [never fail]}
  the findings of a project and a policy are gathered:
    {project: {namespaceResourceWhitelist: [], destinations: []}, policy: *nothing,
     findings: [destinations fail, namespaceResourceWhitelist fail, never fail]}
  a policy of other projects does not apply: {policy: {<<: *nothing, projects: ["shop-*", "sho"]}, findings: []}
  a policy that covers a project twice applies once:
    {policy: {<<: *nothing, projects: ["*", "s?op"]}, findings: [never fail]}
  a generated name is matched:
    {policy: {namespaceResourceBlacklist: [{<<: *any, name: "migrate-?*"}]}, object: *hook,
     findings: ["spec.namespaceResourceBlacklist[0] fail"]}
  a rule sees a generated name:
    {policy: {require: [{<<: *any, validation: [{jq: .metadata.name | startswith("migrate-")}]}]}, object: *hook,
     findings: []}

  # Operations
  a whitelist entry holds on selection outside its operations:
    {policy: {namespaceResourceWhitelist: [{<<: *any, operations: [UPDATE], validation: [*never]}]}, findings: []}
  other entries do nothing outside their operations:
    {policy: {namespaceResourceBlacklist: [{<<: *any, operations: [UPDATE, DELETE]}],
              require: [{<<: *any, operations: [UPDATE], validation: [*never]}]}, findings: []}
  an update is judged by default: {policy: *nothing, flags: [--operation, UPDATE], findings: [never fail]}
  what breaks the rules can be pruned:
    {policy: {<<: *nothing, namespaceResourceBlacklist: [*any],
              namespaceResourceWhitelist: [{<<: *any, validation: [*never]}]}, flags: *delete, findings: []}
  an entry that names DELETE sees the old object:
    {policy: {namespaceResourceBlacklist: [{<<: *any, operations: [DELETE], validation: [*pass]}]}, flags: *delete,
     findings: [pass fail]}
  a star names DELETE too:
    {policy: {require: [{<<: *any, operations: ["*"], validation: [*miss]}]}, flags: *delete, findings: [miss fail]}
  what no whitelist entry selects cannot be deleted:
    {object: *role, flags: *delete, findings: [clusterResourceWhitelist fail]}
  deleting a CRD is judged as an update: {project: *own-crds, object: *crd, flags: *delete, findings: [own fail]}
  a CRD that may be written may be deleted:
    {project: *own-crds, object: {<<: *crd, spec: {group: shop.example}}, flags: *delete, findings: []}
  deleting a Namespace is judged as an update:
    {project: {clusterResourceWhitelist: [*any]}, policy: *nothing, object: *space, flags: *delete,
     findings: [never fail]}
  deleting another cluster kind is not: {project: *own-crds, object: *role, flags: *delete, findings: []}
  a deletion that fails both ways is reported once:
    {object: *crd, flags: *delete, findings: [clusterResourceWhitelist fail]}

  # Harmless updates
  removing a finalizer is allowed:
    {policy: *nothing, old: *held, object: {<<: *plain, metadata: {name: a, namespace: shop, finalizers: [two]}},
     findings: []}
  removing every finalizer is allowed: {policy: *nothing, old: *held, object: *plain, findings: []}
  changing managedFields is allowed:
    {policy: *nothing, old: *plain, object: {<<: *plain, metadata: {name: a, namespace: shop, managedFields: [{}]}},
     findings: []}
  adding a finalizer is judged: {policy: *nothing, old: *plain, object: *held, findings: [never fail]}
  swapping finalizers is judged:
    {policy: *nothing, old: *held, object: {<<: *plain, metadata: {name: a, namespace: shop, finalizers: [three]}},
     findings: [never fail]}
  a change beside a finalizer's removal is judged:
    {policy: *nothing, old: *held, object: {<<: *plain, data: {a: b}}, findings: [never fail]}
  a label beside a finalizer's removal is judged:
    {policy: *nothing, old: *held, object: {<<: *plain, metadata: {name: a, namespace: shop, labels: {a: b}}},
     findings: [never fail]}

  # Modes
  warn mode allows: {policy: {<<: *nothing, mode: warn}, findings: [never fail warn]}
  audit mode covers a whitelist:
    {policy: {mode: audit, namespaceResourceWhitelist: []}, findings: [namespaceResourceWhitelist fail audit]}
  an entry may be stricter than its policy:
    {policy: {mode: audit, require: [{<<: *any, mode: enforce, validation: [*never]}]}, findings: [never fail]}
  an entry may be milder than its policy:
    {policy: {namespaceResourceBlacklist: [{<<: *any, mode: warn, validation: [*boom]}]}, findings: [boom error warn]}
  a policy's mode does not soften its project:
    {project: {namespaceResourceWhitelist: []}, policy: {mode: warn}, findings: [namespaceResourceWhitelist fail]}
  a runaway in warn mode spares the enforced rules:
    {policy: {require: [{<<: *any, mode: warn, validation: [*spin]}, {<<: *any, validation: [*pass]}]},
     findings: [spin error warn]}
  a runaway in warn mode does not hide a denial:
    {policy: {require: [{<<: *any, mode: warn, validation: [*spin]}, {<<: *any, validation: [*miss]}]},
     findings: [spin error warn, miss fail]}
  a runaway keeps the results before it:
    {policy: {require: [{<<: *any, validation: [*miss, *spin, *pass]}]}, findings: [miss fail, spin error, pass error]}

  # Exceptions
  an exception lifts the rule that it names only:
    {policy: {require: [{<<: *any, validation: [*boom, *miss]}], exceptions: [{rule: boom}]}, findings: [miss fail]}
  an exception makes a whitelist's rule true:
    {policy: {namespaceResourceWhitelist: [{<<: *any, validation: [*miss, *pass]}], exceptions: [{rule: miss}]},
     findings: []}
  an exception makes a blacklist's rule false:
    {policy: {namespaceResourceBlacklist: [{<<: *any, validation: [*pass, *boom]}], exceptions: [{rule: pass}]},
     findings: []}
  an exception with every selector applies:
    policy:
      <<: *nothing
      exceptions: [{rule: never, project: "s*", group: "", kind: ConfigMap, namespace: shop, name: tuning,
                    expires: "9999-12-31"}]
    findings: []
  an exception needs each of its selectors:
    policy:
      <<: *nothing
      exceptions: [{rule: never, project: x}, {rule: never, group: x}, {rule: never, kind: x},
                   {rule: never, namespace: x}, {rule: never, name: x}, {rule: "*"}]
    findings: [never fail]
  an exception expires:
    {policy: {<<: *nothing, exceptions: [{rule: never, expires: 2020-01-01},
                                         {rule: never, expires: "2020-01-01T10:00:00.5+02:00"}]}, findings: [never fail]}
  an exception does not reach the project's rules:
    {project: {namespaceResourceWhitelist: [{<<: *any, validation: [*miss]}]}, policy: {exceptions: [{rule: miss}]},
     findings: [miss fail]}
