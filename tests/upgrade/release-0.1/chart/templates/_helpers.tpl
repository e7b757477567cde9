{{/* The prefix of every object's name. Short enough to leave room for a suffix. */}}
{{- define "projectgate.fullname" -}}
{{- ternary .Release.Name (printf "%s-projectgate" .Release.Name) (contains "projectgate" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{/* The next three take (list $ COMPONENT). */}}
{{- define "projectgate.selectorLabels" -}}
app.kubernetes.io/name: projectgate
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "projectgate.labels" -}}
{{ include "projectgate.selectorLabels" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "projectgate.podMetadata" -}}
labels:
  {{- merge (include "projectgate.labels" . | fromYaml) (first .).Values.podLabels | toYaml | nindent 2 }}
{{- with (first .).Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The fields that every pod's spec shares. */}}
{{- define "projectgate.podSpec" -}}
enableServiceLinks: false
{{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with $value }}
{{ $key }}:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "projectgate.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "projectgate.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* For a container with a port named ops. */}}
{{- define "projectgate.probes" -}}
readinessProbe:
  httpGet: {path: /readyz, port: ops}
  periodSeconds: 2
  timeoutSeconds: 2
livenessProbe:
  httpGet: {path: /healthz, port: ops}
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* List items: the flags that say where projects come from, and which cluster this is. */}}
{{- define "projectgate.gateArgs" -}}
- --argocd-namespace={{ .Values.argocd.namespace }}
{{- with .Values.cluster.server }}
- {{ printf "--cluster-server=%s" . | quote }}
{{- end }}
{{- with .Values.cluster.name }}
- {{ printf "--cluster-name=%s" . | quote }}
{{- end }}
{{- if .Values.requirePolicy }}
- --require-policy
{{- end }}
{{- if .Values.hub.kubeconfigSecret }}
- --hub-kubeconfig=/etc/projectgate/hub/kubeconfig
{{- end }}
{{- end }}

{{/* List items, empty without a hub: what --hub-kubeconfig needs. */}}
{{- define "projectgate.hubVolume" -}}
{{- with .Values.hub.kubeconfigSecret -}}
- name: hub
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- end }}

{{- define "projectgate.hubVolumeMount" -}}
{{- if .Values.hub.kubeconfigSecret -}}
- {name: hub, mountPath: /etc/projectgate/hub, readOnly: true}
{{- end }}
{{- end }}

{{/* A Role or, without a namespace, a ClusterRole, bound to one of the release's ServiceAccounts.
     Takes (dict "root" $ "component" C "account" NAME "name" NAME "namespace" NS "rules" YAML). */}}
{{- define "projectgate.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- range $suffix := list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ $suffix }}
metadata:
  name: {{ $.name }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "projectgate.labels" (list $.root $.component) | nindent 4 }}
{{- if $suffix }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $.account }}, namespace: {{ quote $.root.Release.Namespace }}}
{{- else }}
rules:
  {{- trim $.rules | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
