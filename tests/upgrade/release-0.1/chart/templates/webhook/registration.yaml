{{- $name := include "projectgate.fullname" . }}
{{- $users := include "projectgate.webhook.users" . | fromYaml }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "projectgate.labels" (list . "webhook") | nindent 4 }}
  {{- if eq .Values.tls.mode "certManager" }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: gate.projectgate.dev
    {{- include "projectgate.webhook.client" (list . "/validate") | nindent 4 }}
    failurePolicy: {{ ternary "Ignore" .Values.webhook.failurePolicy .Values.warnOnly }}
    rules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: [CREATE, UPDATE, DELETE], scope: "*"}
    matchConditions:
      - name: by-argocd
        expression: >-
          {{ concat (get $users "controller-user") (get $users "server-user") (get $users "impersonated-user") | include "projectgate.webhook.userIn" }}
      # A namespaceSelector would also leave out the Namespace itself, which a tenant could then delete.
      - name: not-in-own-namespace
        expression: >-
          request.?namespace.orValue('') != '{{ .Release.Namespace }}' ||
          (request.resource.group == '' && request.resource.resource == 'namespaces')
      {{- include "projectgate.webhook.notHousekeeping" . | nindent 6 }}
  {{- if not .Values.hub.kubeconfigSecret }}
  # Fails open, so that an administrator can always repair a policy.
  - name: policies.projectgate.dev
    {{- include "projectgate.webhook.client" (list . "/validate-policy") | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [projectgate.dev], apiVersions: ["*"], resources: [projectpolicies], operations: [CREATE, UPDATE], scope: Namespaced}
      - {apiGroups: [argoproj.io], apiVersions: ["*"], resources: [appprojects, applications], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      - name: not-application-status
        expression: >-
          request.resource.resource != 'applications' || request.operation != 'UPDATE' ||
          object.?spec != oldObject.?spec || (has(object.operation) && object.?operation != oldObject.?operation)
  {{- end }}
