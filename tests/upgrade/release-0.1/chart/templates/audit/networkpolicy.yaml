{{- if and .Values.audit.enabled .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "projectgate.fullname" . }}-audit
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "audit") | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "audit") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: ops}]
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
