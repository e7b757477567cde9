{{- $name := include "projectgate.fullname" . }}
{{- if eq .Values.tls.mode "selfManaged" }}
# projectgate fills it. Shipping it empty spares the ServiceAccount the right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "projectgate.webhook.tlsSecret" . }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
type: Opaque
{{- else if eq .Values.tls.mode "certManager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "projectgate.webhook.tlsSecret" . }}
  dnsNames: [{{ include "projectgate.webhook.host" . }}]
  privateKey: {algorithm: ECDSA}
  issuerRef: {{ .Values.tls.issuerRef | default (dict "name" (print $name "-ca")) | toJson }}
{{- if not .Values.tls.issuerRef }}
---
# A long-lived CA with a fixed key, so that renewing the serving certificate leaves the caBundle valid.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-ca
  {{- include "projectgate.webhook.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
{{- end }}
{{- end }}
