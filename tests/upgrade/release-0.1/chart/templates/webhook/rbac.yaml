{{- define "projectgate.webhook.clusterRules" }}
{{- if not .Values.hub.kubeconfigSecret }}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [list, watch]}
{{- end }}
# To follow an object's owners up to the one that an Application manages.
- {apiGroups: [""], resources: [pods, replicationcontrollers], verbs: [get]}
- {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [get]}
- {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get]}
{{- if eq .Values.tls.mode "selfManaged" }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ include "projectgate.fullname" . }}]
  verbs: [get, list, watch, patch]
{{- end }}
{{- end }}

{{- define "projectgate.webhook.argocdRules" }}
{{- if not .Values.hub.kubeconfigSecret }}
- {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list, watch]}
- {apiGroups: [projectgate.dev], resources: [projectpolicies], verbs: [list, watch]}
- {apiGroups: [projectgate.dev], resources: [projectpolicies/status], verbs: [patch]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-cm], verbs: [list, watch]}
{{- end }}
{{- end }}

{{- define "projectgate.webhook.ownRules" }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "projectgate.fullname" . }}]
  verbs: [get, update]
{{- if eq .Values.tls.mode "selfManaged" }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "projectgate.webhook.tlsSecret" . }}]
  verbs: [get, list, watch, update]
{{- end }}
{{- end }}

{{- $name := include "projectgate.fullname" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
{{- range $scope, $namespace := dict "cluster" "" "argocd" .Values.argocd.namespace "own" .Release.Namespace }}
{{- with include (printf "projectgate.webhook.%sRules" $scope) $ }}
{{- include "projectgate.grant" (dict "root" $ "component" "webhook" "account" $name "name" $name "namespace" $namespace "rules" .) }}
{{- end }}
{{- end }}
