{{- $users := include "projectgate.webhook.users" . | fromYaml }}
{{- $plans := include "projectgate.plans" . | fromYaml }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "projectgate.webhook.configurationMetadata" . | nindent 2 }}
webhooks:
  - name: gate.projectgate.dev
    {{- include "projectgate.webhook.client" (list . "/validate") | nindent 4 }}
    sideEffects: None
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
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
    sideEffects: None
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [projectgate.dev], apiVersions: ["*"], resources: [projectpolicies], operations: [CREATE, UPDATE], scope: Namespaced}
      - {apiGroups: [argoproj.io], apiVersions: ["*"], resources: [appprojects, applications], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      {{- include "projectgate.applications.changedOrSynced" . | nindent 6 }}
  {{- if include "projectgate.applications.failClosed" . }}
      - name: may-fail-open
        expression: >-
          request.resource.resource != 'applications' || (
          {{- include "projectgate.applications.isRepair" . | nindent 10 }})
  - name: applications.projectgate.dev
    {{- include "projectgate.webhook.client" (list . "/validate-policy") | nindent 4 }}
    sideEffects: None
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    failurePolicy: Fail
    rules:
      - {apiGroups: [argoproj.io], apiVersions: ["*"], resources: [applications], operations: [CREATE, UPDATE], scope: Namespaced}
    matchConditions:
      {{- include "projectgate.applications.changedOrSynced" . | nindent 6 }}
      - name: must-fail-closed
        expression: >-
          !(
          {{- include "projectgate.applications.isRepair" . | nindent 10 }})
  {{- end }}
  {{- end }}
  {{- if $plans.judgesSyncs }}
  {{- if and (eq $plans.unplanned "deny") (not .Values.warnOnly) }}
  {{- include "projectgate.plans.webhook" (dict "root" . "name" "sync.projectgate.dev" "failurePolicy" "Fail" "destinations" "others") | nindent 2 }}
  # Fails open, so that Argo CD can always repair projectgate and itself.
  {{- include "projectgate.plans.webhook" (dict "root" . "name" "platform-sync.projectgate.dev" "failurePolicy" "Ignore" "destinations" "platform") | nindent 2 }}
  {{- else }}
  {{- include "projectgate.plans.webhook" (dict "root" . "name" "sync.projectgate.dev" "failurePolicy" "Ignore") | nindent 2 }}
  {{- end }}
  {{- end }}
