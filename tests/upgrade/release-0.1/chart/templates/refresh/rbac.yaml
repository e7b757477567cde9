{{- define "projectgate.refresh.clusterRules" }}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch, patch]}
{{- end }}

{{- define "projectgate.refresh.argocdRules" }}
- {apiGroups: [projectgate.dev], resources: [projectpolicies], verbs: [list, watch]}
{{- end }}

{{- define "projectgate.refresh.ownRules" }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [{{ include "projectgate.fullname" . }}-refresh]
  verbs: [get, create, patch]
{{- end }}

{{- if .Values.refresh.enabled }}
{{- $name := printf "%s-refresh" (include "projectgate.fullname" .) }}
# Not the webhook's account: RBAC cannot grant a Secret's metadata without its values.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "refresh") | nindent 4 }}
{{- $grant := dict "root" $ "component" "refresh" "account" $name }}
{{- range $scope, $namespace := dict "cluster" "" "argocd" .Values.argocd.namespace "own" .Release.Namespace }}
{{- $rules := include (printf "projectgate.refresh.%sRules" $scope) $ }}
{{- include "projectgate.grant" (merge (dict "name" $name "namespace" $namespace "rules" $rules) $grant) }}
{{- end }}
{{- $watch := `- {apiGroups: [""], resources: [secrets, configmaps], verbs: [list, watch]}` }}
{{- range uniq .Values.refresh.namespaces }}
{{- $namespace := ternary "" . (eq . "*") }}
{{- include "projectgate.grant" (merge (dict "name" (printf "%s-watch" $name) "namespace" $namespace "rules" $watch) $grant) }}
{{- end }}
{{- end }}
