{{- if .Values.audit.enabled }}
{{- $name := printf "%s-audit" (include "projectgate.fullname" .) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "audit") | nindent 4 }}
spec:
  replicas: {{ .Values.audit.replicas }}
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "audit") | nindent 6 }}
  template:
    metadata:
      {{- include "projectgate.podMetadata" (list . "audit") | nindent 6 }}
    spec:
      {{- include "projectgate.podSpec" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      containers:
        - name: audit
          image: {{ include "projectgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - audit
            - {{ printf "--interval=%s" .Values.audit.interval | quote }}
            - --ops-listen=:8080
            - --own-namespace={{ .Release.Namespace }}
            - --lease={{ $name }}
            {{- if .Values.audit.reports }}
            - --reports
            {{- end }}
            {{- include "projectgate.gateArgs" . | nindent 12 }}
          ports:
            - {name: ops, containerPort: 8080}
          {{- include "projectgate.probes" . | nindent 10 }}
          resources:
            {{- toYaml .Values.audit.resources | nindent 12 }}
          securityContext:
            {{- include "projectgate.containerSecurityContext" . | nindent 12 }}
      {{- if .Values.hub.kubeconfigSecret }}
          volumeMounts:
            {{- include "projectgate.hubVolumeMount" . | nindent 12 }}
      volumes:
        {{- include "projectgate.hubVolume" . | nindent 8 }}
      {{- end }}
{{- end }}
