{{/* `metadata` of the webhook's namespaced objects, but for the name. */}}
{{- define "projectgate.webhook.metadata" -}}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "projectgate.labels" (list . "webhook") | nindent 2 }}
{{- end }}

{{/* `metadata` of the validating and of the mutating webhook configuration. */}}
{{- define "projectgate.webhook.configurationMetadata" -}}
{{- $name := include "projectgate.fullname" . -}}
name: {{ $name }}
labels:
  {{- include "projectgate.labels" (list . "webhook") | nindent 2 }}
{{- $annotations := .Values.webhook.configurationAnnotations | default dict | deepCopy }}
{{- if eq .Values.tls.mode "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace $name) }}
{{- end }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "projectgate.webhook.host" -}}
{{ include "projectgate.fullname" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "projectgate.webhook.tlsSecret" -}}
{{- if eq .Values.tls.mode "secret" }}{{ .Values.tls.secretName }}
{{- else }}{{ include "projectgate.fullname" . }}-{{ ternary "tls" "issued" (eq .Values.tls.mode "selfManaged") }}
{{- end }}
{{- end }}

{{/* The gated users by flag, as YAML. The defaults are those of policy/attribution/identity.cpp. */}}
{{- define "projectgate.webhook.users" -}}
{{- $prefix := printf "system:serviceaccount:%s:" .Values.argocd.namespace }}
{{- $manager := "system:serviceaccount:kube-system:argocd-manager" -}}
controller-user: {{ .Values.argocd.controllerUsers | default (list (print $prefix "argocd-application-controller") $manager) | toJson }}
server-user: {{ .Values.argocd.serverUsers | default (list (print $prefix "argocd-server") $manager) | toJson }}
impersonated-user: {{ .Values.argocd.impersonatedUsers | toJson }}
{{- end }}

{{/* The regular expression that matches what a --controller-user glob does. The schema refuses [ ] and \. */}}
{{- define "projectgate.webhook.globToRegex" -}}
{{- $depth := 0 }}
{{- range splitList "" . }}
{{- if eq . "*" }}.*
{{- else if eq . "?" }}.
{{- else if eq . "{" }}({{ $depth = add1 $depth }}
{{- else if and (eq . ",") (gt $depth 0) }}|
{{- else if and (eq . "}") (gt $depth 0) }}){{ $depth = sub $depth 1 }}
{{- else }}{{ regexQuoteMeta . }}
{{- end }}
{{- end }}
{{- /* The glob's end closes its open braces. */}}
{{- repeat (int $depth) ")" }}
{{- end }}

{{/* CEL: whether the requester matches one of a list of globs. */}}
{{- define "projectgate.webhook.userIn" -}}
{{- $patterns := list }}
{{- range uniq . }}
{{- $patterns = include "projectgate.webhook.globToRegex" . | append $patterns }}
{{- end -}}
request.userInfo.username.matches({{ join "|" $patterns | printf "^(%s)$" | quote }})
{{- end }}

{{/* Takes (list $ PATH). */}}
{{- define "projectgate.webhook.client" -}}
{{- $root := first . -}}
admissionReviewVersions: [v1]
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
