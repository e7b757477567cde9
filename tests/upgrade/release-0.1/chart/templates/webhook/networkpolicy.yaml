{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "projectgate.fullname" . }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "webhook") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port, $peers := dict "https" .Values.networkPolicy.apiServerFrom "ops" .Values.networkPolicy.metricsFrom }}
    - ports: [{port: {{ $port }}}]
      {{- with $peers }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
