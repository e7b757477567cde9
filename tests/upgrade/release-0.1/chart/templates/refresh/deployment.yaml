{{- if .Values.refresh.enabled }}
{{- $name := printf "%s-refresh" (include "projectgate.fullname" .) }}
{{- if .Values.hub.kubeconfigSecret }}
{{- fail "refresh.enabled: plugins read Secrets where Argo CD runs; enable it in the hub's release instead" }}
{{- end }}
{{- if not .Values.refresh.namespaces }}
{{- fail "refresh.namespaces is empty: list the namespaces whose Secrets plugins read, or \"*\"" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "refresh") | nindent 4 }}
spec:
  # It catches up on what it missed, so one is enough; two would each refresh.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "refresh") | nindent 6 }}
  template:
    metadata:
      {{- include "projectgate.podMetadata" (list . "refresh") | nindent 6 }}
    spec:
      {{- include "projectgate.podSpec" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      containers:
        - name: refresh
          image: {{ include "projectgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - refresh
            - --ops-listen=:8080
            - --argocd-namespace={{ .Values.argocd.namespace }}
            - --own-namespace={{ .Release.Namespace }}
            - --state={{ $name }}
            {{- range .Values.refresh.namespaces }}
            - {{ printf "--namespace=%s" . | quote }}
            {{- end }}
          ports:
            - {name: ops, containerPort: 8080}
          {{- include "projectgate.probes" . | nindent 10 }}
          resources:
            {{- toYaml .Values.refresh.resources | nindent 12 }}
          securityContext:
            {{- include "projectgate.containerSecurityContext" . | nindent 12 }}
{{- end }}
