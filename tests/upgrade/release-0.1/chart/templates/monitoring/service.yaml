# Lists every pod of the release that has a port named ops, for Prometheus to find.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "projectgate.fullname" . }}-metrics
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "projectgate.labels" (list . "monitoring") | nindent 4 }}
spec:
  clusterIP: None
  ports:
    - {name: ops, port: {{ .Values.webhook.opsPort }}, targetPort: ops}
  selector:
    {{- omit (include "projectgate.selectorLabels" (list . "any") | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 4 }}
