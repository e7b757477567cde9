{{- if and .Values.crds.install (not .Values.hub.kubeconfigSecret) }}
{{ .Files.Get "files/projectpolicy-crd.yaml" }}
{{- end }}
