{{- if .Values.diff.enabled }}
{{- $name := printf "%s-diff" (include "projectgate.fullname" .) }}
{{- $diff := .Values.diff }}
{{- if .Values.hub.kubeconfigSecret }}
{{- fail "diff.enabled: the diff service runs in the cluster that runs Argo CD, not in a managed one" }}
{{- end }}
{{- $repository := $diff.image.repository | default .Values.image.repository }}
{{- $tag := $diff.image.tag | default (printf "%s-diff" (.Values.image.tag | default .Chart.AppVersion)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "diff") | nindent 4 }}
spec:
  replicas: {{ $diff.replicas }}
  selector:
    matchLabels:
      {{- include "projectgate.selectorLabels" (list . "diff") | nindent 6 }}
  template:
    metadata:
      {{- /* Plugins are read at start-up, so a change to them replaces the pods. */}}
      {{- $checksum := dict "annotations" (dict "checksum/plugins" (toJson $diff.plugins | sha256sum)) }}
      {{- merge $checksum (include "projectgate.podMetadata" (list . "diff") | fromYaml) | toYaml | nindent 6 }}
    spec:
      {{- include "projectgate.podSpec" . | nindent 6 }}
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: 120
      containers:
        - name: projectgate
          image: {{ printf "%s:%s" $repository $tag | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - diff-server
            - --listen=:8443
            - --ops-listen=:8080
            - --tls-cert=/etc/projectgate/tls/tls.crt
            - --tls-key=/etc/projectgate/tls/tls.key
            - --argocd-namespace={{ .Values.argocd.namespace }}
            - --own-namespace={{ .Release.Namespace }}
            {{- with $diff.argocdServer }}
            - {{ printf "--argocd-server=%s" . | quote }}
            {{- end }}
            {{- if $diff.argocdCASecret }}
            - --argocd-ca=/etc/projectgate/argocd/ca.crt
            {{- end }}
            {{- if $diff.plugins }}
            - --plugin=/etc/projectgate/plugins
            {{- end }}
            {{- if .Values.requirePolicy }}
            - --require-policy
            {{- end }}
            {{- if $diff.full }}
            - --full
            {{- end }}
            {{- range $diff.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: XDG_CACHE_HOME, value: /tmp/cache}
          ports:
            - {name: https, containerPort: 8443}
            - {name: probes, containerPort: 8080}
          {{- /* A port named ops would be scraped for metrics, and the service has none. */}}
          {{- include "projectgate.probes" . | replace "port: ops" "port: probes" | nindent 10 }}
          resources:
            {{- toYaml $diff.resources | nindent 12 }}
          securityContext:
            {{- include "projectgate.containerSecurityContext" . | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/projectgate/tls, readOnly: true}
            {{- if $diff.argocdCASecret }}
            - {name: argocd-ca, mountPath: /etc/projectgate/argocd, readOnly: true}
            {{- end }}
            {{- if $diff.plugins }}
            - {name: plugins, mountPath: /etc/projectgate/plugins, readOnly: true}
            {{- end }}
            {{- with $diff.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: {{ quote $diff.cacheSize }}}
        - name: tls
          secret: {secretName: {{ required "diff.tlsSecret must name the service's kubernetes.io/tls Secret" $diff.tlsSecret | quote }}}
        {{- with $diff.argocdCASecret }}
        - name: argocd-ca
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if $diff.plugins }}
        - name: plugins
          configMap: {name: {{ $name }}-plugins}
        {{- end }}
        {{- with $diff.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- with $diff.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-plugins
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list $ "diff") | nindent 4 }}
data:
  plugins.json: {{ toJson . | quote }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "diff") | nindent 4 }}
spec:
  selector:
    {{- include "projectgate.selectorLabels" (list . "diff") | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
{{- end }}
