{{- define "projectgate.monitoring.metadata" -}}
name: {{ include "projectgate.fullname" . }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- merge (include "projectgate.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels | toYaml | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "projectgate.monitoring.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "monitoring") | nindent 6 }}
  endpoints:
    - port: ops
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "projectgate.monitoring.metadata" . | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $metadata := include "projectgate.monitoring.metadata" . | fromYaml }}
  {{- merge $metadata (dict "labels" (dict "grafana_dashboard" "1")) | toYaml | nindent 2 }}
data:
  projectgate.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
