{{- /* What values.schema.json cannot say, or cannot say clearly. */}}
{{- if eq .Release.Namespace .Values.argocd.namespace }}
{{- fail "projectgate's own namespace is exempt from the gate, so it cannot be Argo CD's: install with --namespace projectgate" }}
{{- end }}
{{- if and .Values.hub.kubeconfigSecret (not (and .Values.cluster.server .Values.cluster.name)) }}
{{- fail "hub.kubeconfigSecret needs cluster.server and cluster.name: how Argo CD's destinations name this cluster" }}
{{- end }}
{{- if and (eq .Values.tls.mode "secret") (not (and .Values.tls.secretName (contains "BEGIN CERTIFICATE" .Values.tls.caBundle))) }}
{{- fail "tls.mode=secret needs tls.secretName, and tls.caBundle as PEM text (--set-file tls.caBundle=ca.crt)" }}
{{- end }}
