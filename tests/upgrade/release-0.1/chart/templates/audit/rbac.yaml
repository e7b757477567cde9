{{- define "projectgate.audit.reportRule" }}
{{- if .Values.audit.reports }}
- {apiGroups: [openreports.io], resources: [reports], verbs: [list, create, patch, delete]}
{{- end }}
{{- end }}

{{- define "projectgate.audit.clusterRules" }}
{{- range .Values.audit.readRules }}
- {apiGroups: {{ toJson .apiGroups }}, resources: {{ toJson .resources }}, verbs: [list]}
{{- end }}
{{- if not .Values.hub.kubeconfigSecret }}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [list]}
{{- include "projectgate.audit.reportRule" . }}
{{- end }}
{{- end }}

{{- define "projectgate.audit.argocdRules" }}
{{- if not .Values.hub.kubeconfigSecret }}
- {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list]}
- {apiGroups: [projectgate.dev], resources: [projectpolicies], verbs: [list]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm], verbs: [get]}
{{- end }}
{{- end }}

{{- define "projectgate.audit.ownRules" }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "projectgate.fullname" . }}-audit]
  verbs: [get, update]
{{- if .Values.hub.kubeconfigSecret }}
{{- include "projectgate.audit.reportRule" . }}
{{- end }}
{{- end }}

{{- if .Values.audit.enabled }}
{{- $name := printf "%s-audit" (include "projectgate.fullname" .) }}
# Not the webhook's account: that one faces the network, and may list none of this.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "audit") | nindent 4 }}
{{- range $scope, $namespace := dict "cluster" "" "argocd" .Values.argocd.namespace "own" .Release.Namespace }}
{{- with include (printf "projectgate.audit.%sRules" $scope) $ }}
{{- include "projectgate.grant" (dict "root" $ "component" "audit" "account" $name "name" $name "namespace" $namespace "rules" .) }}
{{- end }}
{{- end }}
{{- end }}
