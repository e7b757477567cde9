{{- $name := include "projectgate.fullname" . }}
{{- $mountsTls := ne .Values.tls.mode "selfManaged" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.webhook.replicas }}
  strategy:
    {{- if and .Values.webhook.hostNetwork (gt (int .Values.webhook.replicas) 1) }}
    # A node's port serves one pod, so an extra one may have no node to start on.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "webhook") | nindent 6 }}
  template:
    metadata:
      {{- include "projectgate.podMetadata" (list . "webhook") | nindent 6 }}
    spec:
      {{- include "projectgate.podSpec" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: {{ add .Values.webhook.shutdownDelaySeconds 30 }}
      {{- if .Values.webhook.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "projectgate.selectorLabels" (list $ "webhook") | nindent 14 }}
        {{- end }}
      containers:
        - name: projectgate
          image: {{ include "projectgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen=:{{ .Values.webhook.port }}
            - --ops-listen=:{{ .Values.webhook.opsPort }}
            - --own-namespace={{ .Release.Namespace }}
            - --lease={{ $name }}
            - --workers={{ .Values.webhook.workers }}
            - --shutdown-delay={{ .Values.webhook.shutdownDelaySeconds }}
            - --unattributed={{ .Values.unattributed }}
            {{- if .Values.warnOnly }}
            - --warn-only
            {{- end }}
            {{- include "projectgate.gateArgs" . | nindent 12 }}
            {{- range $flag, $users := include "projectgate.webhook.users" . | fromYaml }}
            {{- range $users }}
            - {{ printf "--%s=%s" $flag . | quote }}
            {{- end }}
            {{- end }}
            {{- if $mountsTls }}
            - --tls-cert=/etc/projectgate/tls/tls.crt
            - --tls-key=/etc/projectgate/tls/tls.key
            {{- else }}
            - --tls-secret={{ include "projectgate.webhook.tlsSecret" . }}
            - --tls-host={{ include "projectgate.webhook.host" . }}
            - --webhook-config={{ $name }}
            {{- end }}
            {{- range .Values.webhook.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: https, containerPort: {{ .Values.webhook.port }}}
            - {name: ops, containerPort: {{ .Values.webhook.opsPort }}}
          {{- include "projectgate.probes" . | nindent 10 }}
          resources:
            {{- toYaml .Values.webhook.resources | nindent 12 }}
          securityContext:
            {{- include "projectgate.containerSecurityContext" . | nindent 12 }}
      {{- if or $mountsTls .Values.hub.kubeconfigSecret }}
          volumeMounts:
            {{- include "projectgate.hubVolumeMount" . | nindent 12 }}
            {{- if $mountsTls }}
            - {name: tls, mountPath: /etc/projectgate/tls, readOnly: true}
            {{- end }}
      volumes:
        {{- include "projectgate.hubVolume" . | nindent 8 }}
        {{- if $mountsTls }}
        - name: tls
          secret: {secretName: {{ include "projectgate.webhook.tlsSecret" . | quote }}}
        {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "webhook") | nindent 6 }}
