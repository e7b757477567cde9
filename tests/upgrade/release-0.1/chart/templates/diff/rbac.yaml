{{- define "projectgate.diff.clusterRules" }}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [get]}
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{- end }}

{{- define "projectgate.diff.argocdRules" }}
- {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list, watch]}
- {apiGroups: [projectgate.dev], resources: [projectpolicies], verbs: [list, watch]}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [argocd-cm, argocd-cmd-params-cm, argocd-ssh-known-hosts-cm, argocd-tls-certs-cm]
  verbs: [get, list, watch]
# Repository Secrets are known by a label, which RBAC cannot select.
- {apiGroups: [""], resources: [secrets], verbs: [get, list]}
{{- end }}

{{- if .Values.diff.enabled }}
{{- $name := printf "%s-diff" (include "projectgate.fullname" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "diff") | nindent 4 }}
{{- $grant := dict "root" . "component" "diff" "account" $name "name" $name }}
{{- include "projectgate.grant" (merge (dict "rules" (include "projectgate.diff.clusterRules" .)) $grant) }}
{{- include "projectgate.grant" (merge (dict "rules" (include "projectgate.diff.argocdRules" .) "namespace" .Values.argocd.namespace) $grant) }}
{{- end }}
