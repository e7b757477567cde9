# Kubernetes lets a writer grant whatever it holds itself, and Argo CD usually holds everything.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: no-rbac-escalation
spec:
  params:
    bindableInNamespace: [view, edit]
    bindableInCluster: []
  defs: |
    # Reading these whole keeps an existing violator from gaining rights or holders.
    def with_rights: [.rules, .aggregationRule, .subjects] as $rights | .;
    def grants: with_rights | .rules | values[];
    def among($names): any(values[]; [.] - $names == []);
    def writes: .verbs | among(["create", "update", "patch", "delete", "deletecollection"]);

    def wildcards: grants | ("apiGroups", "resources", "verbs") as $field
      | select(.[$field] | values[] | startswith("*")) | $field;
    def escalating_verbs:
      grants | .verbs | values[] | select(. == "escalate" or . == "bind" or startswith("impersonate"));
    def control_grants:
      grants
      | (select(writes) | .apiGroups | values[] | select(. == "admissionregistration.k8s.io" or . == "projectgate.dev")),
        (select(writes and (.apiGroups | among(["argoproj.io"])))
         | .resources | values[] | select(. == "appprojects" or . == "applications" or . == "applicationsets")),
        (.resources | values[] | select(. == "nodes/proxy" or . == "certificatesigningrequests/approval"));
    def credential_grants:
      grants | select(.apiGroups | among([""]))
      | .resources | values[]
      | select(. == "secrets" or . == "serviceaccounts/token" or . == "pods/exec" or . == "pods/attach");
    def public_subjects:
      .subjects | values[] | select(.kind != "ServiceAccount") | .name
      | select(glob("system:anonymous", "system:unauthenticated", "system:authenticated", "system:serviceaccounts"));
    def bindable: if .kind == "RoleBinding" then $params.bindableInNamespace else $params.bindableInCluster end
      | [_expanded];
  require:
    - group: rbac.authorization.k8s.io
      kind: "*Role"
      validation:
        - name: rbac-no-wildcards
          jq: '[wildcards] == []'
          messageJq: '"Replace the * in \(_listed(wildcards)) with the names that are needed."'
        - name: rbac-no-escalating-verbs
          jq: '[escalating_verbs] == []'
          messageJq: '"Remove the verb \(_listed(escalating_verbs)): it gives access to the rights of others."'
        - name: rbac-no-control-plane
          jq: '[control_grants] == []'
          messageJq: '"Remove the access to \(_listed(control_grants)): it leads around the limits of the project."'
    - group: rbac.authorization.k8s.io
      kind: ClusterRole
      validation:
        - name: rbac-no-cluster-credentials
          jq: '[credential_grants] == []'
          messageJq: '"Grant \(_listed(credential_grants)) in a Role, not in a ClusterRole."'
        - name: rbac-no-aggregation
          jq: with_rights | .aggregationRule == null and all(.metadata.labels | values | keys[]; contains("aggregate-to-") | not)
          message: Remove aggregationRule and the aggregate-to labels, which move rights between ClusterRoles.
        - name: rbac-no-builtin-roles
          jq: with_rights | .metadata.name // "" | glob("system:*", "cluster-admin", "admin", "edit", "view") | not
          message: This name belongs to a ClusterRole of Kubernetes. Choose another.
    - group: rbac.authorization.k8s.io
      kind: "*RoleBinding"
      validation:
        - name: rbac-bindable-role
          jq: with_rights | .roleRef.kind == "Role" or (bindable as $names | .roleRef.name | glob($names))
          messageJq: >-
            "A \(.kind) may not refer to the ClusterRole \(.roleRef.name). Use a Role and a
            RoleBinding\(bindable | if . == [] then "" else ", or one of: " + join(", ") end)."
        - name: rbac-no-public-subjects
          jq: '[public_subjects] == []'
          messageJq: '"Replace the subject \(_listed(public_subjects)) with the accounts that need the role."'
