apiVersion: v1
kind: Service
metadata:
  name: {{ include "projectgate.fullname" . }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  ports:
    - {name: https, port: {{ .Values.webhook.servicePort }}, targetPort: https}
  selector:
    {{- include "projectgate.selectorLabels" (list . "webhook") | nindent 4 }}
