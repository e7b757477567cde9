apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [no-rbac-escalation]
covers: [no-rbac-escalation]
project: team-a
namespace: shop
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: web}}
cases:
  - name: a Role that names what it needs
    patch: {rules: &secrets [{apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list]}]}
    expect: allow
  - name: wildcards
    patch: {rules: [{apiGroups: [apps], resources: ["*/scale"], verbs: ["*"]}]}
    expect: deny
    rules: [rbac-no-wildcards]
    message: in resources, verbs
  - name: the verbs that escalate
    patch: {rules: [{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [get, bind, escalate]}]}
    expect: deny
    rules: [rbac-no-escalating-verbs]
    message: bind, escalate
  - name: writing AppProjects
    patch: {rules: [{apiGroups: [argoproj.io], resources: [appprojects], verbs: [patch]}]}
    expect: deny
    rules: [rbac-no-control-plane]
    message: access to appprojects
  - name: reading AppProjects, and writing Rollouts
    patch:
      rules:
        - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [get]}
        - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [patch]}
    expect: allow
  - name: deleting webhook configurations
    patch:
      kind: ClusterRole
      rules: [{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [delete]}]
    expect: deny
    rules: [rbac-no-control-plane]
  - name: Secrets in a ClusterRole
    patch: {kind: ClusterRole, rules: *secrets}
    expect: deny
    rules: [rbac-no-cluster-credentials]
    message: Grant secrets in a Role
  - name: adding to everybody's view role
    patch: {kind: ClusterRole, metadata: {labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}}
    expect: deny
    rules: [rbac-no-aggregation]
  - name: gathering the rights of other roles
    patch: {kind: ClusterRole, aggregationRule: {clusterRoleSelectors: [{}]}}
    expect: deny
    rules: [rbac-no-aggregation]
  - name: replacing a built-in role
    patch: {kind: ClusterRole, metadata: {name: "system:discovery"}}
    expect: deny
    rules: [rbac-no-builtin-roles]
  - name: binding a Role
    patch: {kind: RoleBinding, roleRef: {kind: Role, name: web}, subjects: [{kind: ServiceAccount, name: web}]}
    expect: allow
  - name: binding view in a namespace
    patch: {kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}}
    expect: allow
  - name: binding cluster-admin in a namespace
    patch: {kind: RoleBinding, roleRef: {kind: ClusterRole, name: cluster-admin}}
    expect: deny
    rules: [rbac-bindable-role]
    message: "or one of: view, edit."
  - name: binding view in every namespace
    patch: {kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}}
    expect: deny
    rules: [rbac-bindable-role]
  - name: a role for everybody
    patch: {kind: RoleBinding, roleRef: {kind: Role, name: web}, subjects: [{kind: Group, name: "system:authenticated"}]}
    expect: deny
    rules: [rbac-no-public-subjects]
    message: system:authenticated
