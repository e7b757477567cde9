{{/* `metadata` of the webhook's namespaced objects, but for the name. */}}
{{- define "projectgate.webhook.metadata" -}}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "projectgate.labels" (list . "webhook") | nindent 2 }}
{{- end }}

{{- define "projectgate.webhook.host" -}}
{{ include "projectgate.fullname" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "projectgate.webhook.tlsSecret" -}}
{{- if eq .Values.tls.mode "secret" }}{{ .Values.tls.secretName }}
{{- else }}{{ include "projectgate.fullname" . }}-{{ ternary "tls" "issued" (eq .Values.tls.mode "selfManaged") }}
{{- end }}
{{- end }}

{{/* The gated users by flag, as YAML. Both the flags and the matchConditions come from here, so they agree. */}}
{{- define "projectgate.webhook.users" -}}
{{- $prefix := printf "system:serviceaccount:%s:" .Values.argocd.namespace }}
{{- $manager := "system:serviceaccount:kube-system:argocd-manager" -}}
controller-user: {{ .Values.argocd.controllerUsers | default (list (print $prefix "argocd-application-controller") $manager) | toJson }}
server-user: {{ .Values.argocd.serverUsers | default (list (print $prefix "argocd-server") $manager) | toJson }}
impersonated-user: {{ .Values.argocd.impersonatedUsers | toJson }}
{{- end }}

{{/* CEL: whether the requester matches one of a list of globs. */}}
{{- define "projectgate.webhook.userIn" -}}
{{- $patterns := list }}
{{- range uniq . }}
{{- $patterns = regexQuoteMeta . | replace "\\*" ".*" | replace "\\?" "." | append $patterns }}
{{- end -}}
request.userInfo.username.matches({{ join "|" $patterns | printf "^(%s)$" | quote }})
{{- end }}

{{/* Takes (list $ PATH). */}}
{{- define "projectgate.webhook.client" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
sideEffects: None
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "projectgate.fullname" $root }}
    namespace: {{ quote $root.Release.Namespace }}
    port: {{ $root.Values.webhook.servicePort }}
    path: {{ last . }}
  {{- if eq $root.Values.tls.mode "secret" }}
  caBundle: {{ b64enc $root.Values.tls.caBundle }}
  {{- end }}
{{- end }}
