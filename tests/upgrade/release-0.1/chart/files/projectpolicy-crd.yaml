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
                  description: Globs for the AppProjects that this policy covers. Defaults to the policy's own name.
                  type: array
                  items: {type: string}
                mode:
                  description: What a finding does. enforce denies, warn admits with a warning, audit only records.
                  type: string
                  enum: [enforce, warn, audit]
                  default: enforce
                params:
                  description: Values that rules read as $params.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                use:
                  description: Names of built-in rule sets to add.
                  type: array
                  items: {type: string}
                defs:
                  description: jq definitions that this policy's rules may call.
                  type: string
                clusterResourceWhitelist:
                  description: A cluster-scoped object is allowed when any entry holds. An absent list sets no limit.
                  type: array
                  items: &entry
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [group, kind]
                    properties:
                      group: {type: string, description: 'Glob. "" is the core group.'}
                      kind: {type: string, description: Glob.}
                      name: {type: string, description: Glob. Defaults to any name.}
                      namespace: {type: string, description: Glob. Defaults to any namespace. Not for cluster lists.}
                      operations:
                        description: When the validations run. Defaults to CREATE and UPDATE.
                        type: array
                        items: {type: string, enum: [CREATE, UPDATE, DELETE]}
                      mode:
                        description: Overrides the policy's mode. Only in require and the blacklists.
                        type: string
                        enum: [enforce, warn, audit]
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
                  description: Ready says whether the policy compiled.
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
