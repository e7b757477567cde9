apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projectpolicies.projectgate.dev
  annotations:
    # Deleting the CRD would delete every policy.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  group: projectgate.dev
  scope: Namespaced
  names:
    kind: ProjectPolicy
    listKind: ProjectPolicyList
    plural: projectpolicies
    singular: projectpolicy
    shortNames: [ppol]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Mode, type: string, jsonPath: .spec.mode}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Projects, type: integer, jsonPath: .status.projectCount}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        # Unknown fields are kept at every level, so that projectgate sees a misspelt one and refuses it.
        # Pruning `validations:` would leave an entry that allows everything that it selects.
        # Some fields are nullable for the same reason: the API server would drop a blank one.
        openAPIV3Schema:
          description: Rules on what the Applications of some Argo CD projects may write. Lives in Argo CD's namespace.
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                projects:
                  description: >-
                    Globs for the AppProjects that this policy covers. One that starts with ! leaves projects out.
                    Defaults to the policy's own name.
                  type: array
                  items: {type: string}
                projectSelector:
                  description: Covers only the AppProjects that have these labels.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  nullable: true
                  properties:
                    matchLabels:
                      type: object
                      nullable: true
                      additionalProperties: {type: string, nullable: true}
                    matchExpressions:
                      type: array
                      nullable: true
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, items: {type: string}}
                mode:
                  description: What a finding does. enforce denies, warn admits with a warning, audit only records.
                  type: string
                  enum: [enforce, warn, audit]
                  default: enforce
                existingViolations:
                  description: With allow, an update that leaves an old violation as it is gets only a warning.
                  type: string
                  enum: [allow, deny]
                params:
                  description: Values that rules read as $params.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                use:
                  description: Built-in rule sets to add. Each is a name, or a name and a mode.
                  type: array
                  items:
                    # It has no type, since a CRD cannot say "string or object".
                    x-kubernetes-preserve-unknown-fields: true
                    required: [name]
                    properties:
                      name: {type: string}
                      mode: {type: string, enum: [enforce, warn, audit], description: Overrides the policy's mode.}
                defs:
                  description: jq definitions that this policy's rules may call.
                  type: string
                lookups:
                  description: Other objects, which rules read as $lookups.NAME.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [name, group, kind]
                    properties:
                      name: {type: string, description: "Letters, digits and _."}
                      group: &one-group {type: string, description: 'One API group. "" is the core group.'}
                      kind: {type: string, description: One kind. Never Secret.}
                      scope:
                        description: Defaults to namespace, which is that of the judged object.
                        type: string
                        enum: [namespace, cluster]
                      key:
                        description: A jq expression. Only objects that share a key with the judged one are listed.
                        type: string
                        nullable: true
                workloads:
                  description: More kinds that have a pod template, for `selects`, the helpers and the rule sets.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [group, kind, podTemplate]
                    properties:
                      group: *one-group
                      kind: {type: string, description: One kind.}
                      podTemplate: {type: string, description: A path such as .spec.template.}
                clusterResourceWhitelist:
                  description: A cluster-scoped object is allowed when any entry holds. An absent list sets no limit.
                  type: array
                  items: &entry
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    anyOf: [{required: [group, kind]}, {required: [selects]}]
                    properties:
                      selects:
                        description: In place of group and kind, every kind that has a pod template.
                        type: string
                        enum: [workloads]
                      group: {type: string, description: 'Glob. "" is the core group.'}
                      kind: {type: string, description: Glob.}
                      name: {type: string, description: Glob. Defaults to any name.}
                      namespace: {type: string, description: Glob. Defaults to any namespace. Not for cluster lists.}
                      operations:
                        description: When the validations run. Defaults to CREATE and UPDATE.
                        type: array
                        items: {type: string, enum: [CREATE, UPDATE, DELETE, "*"]}
                      mode:
                        description: Overrides the policy's mode. Only in require and the blacklists.
                        type: string
                        enum: [enforce, warn, audit]
                      preflight:
                        description: With false, a sync's plan skips this entry, and only the single writes meet it.
                        type: boolean
                      validation:
                        description: The entry holds when it selects the object and all of these are true.
                        type: array
                        nullable: true
                        items: &validation
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [jq]
                          properties:
                            jq: {type: string, description: A jq expression that gives exactly one boolean.}
                            name: {type: string, description: "Names the rule in messages, metrics and exceptions."}
                            message: {type: string, description: What a denied user is told.}
                            messageJq: {type: string, description: A jq expression that gives the message.}
                      filters:
                        description: An older spelling of validation.
                        type: array
                        nullable: true
                        items: *validation
                clusterResourceBlacklist:
                  description: A cluster-scoped object is denied when any entry holds.
                  type: array
                  items: *entry
                namespaceResourceWhitelist:
                  description: A namespaced object is allowed when any entry holds. An absent list sets no limit.
                  type: array
                  items: *entry
                namespaceResourceBlacklist:
                  description: A namespaced object is denied when any entry holds.
                  type: array
                  items: *entry
                require:
                  description: Every entry that selects an object must hold.
                  type: array
                  items: *entry
                applications:
                  description: Validations on the Applications of these projects, whoever writes them.
                  type: array
                  nullable: true
                  items: *validation
                exceptions:
                  description: Each makes one rule of this policy count in favour of the objects that it selects.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [rule]
                    properties:
                      rule: {type: string, description: The name of a validation or of a rule set.}
                      project: &any-by-default {type: string, description: Glob. Defaults to any.}
                      group: *any-by-default
                      kind: *any-by-default
                      namespace: *any-by-default
                      name: *any-by-default
                      expires: {type: string, description: A date or an RFC 3339 time.}
                      reason: {type: string, description: Why the exception exists.}
                adoption:
                  description: With deny, an Application may not update or delete an object that none manages.
                  type: string
                  enum: [allow, deny]
                secrets:
                  description: What references in a plugin's env may read. Defaults to nothing.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      kind: {type: string, enum: [Secret, ConfigMap], description: Defaults to both.}
                      namespace: {type: string, description: Glob.}
                      name: {type: string, description: Glob.}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                projects:
                  description: The AppProjects that this policy covers.
                  type: array
                  items: {type: string}
                projectCount: {type: integer}
                conditions:
                  description: >-
                    Ready says whether the policy compiled and its lookups loaded. NoProjects is there while a selector
                    or an exclusion leaves no AppProject. ExceptionWarning is there while an exception matches no
                    project, has expired, or expires within two weeks.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
