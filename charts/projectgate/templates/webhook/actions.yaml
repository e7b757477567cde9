{{- if (.Values.actions).enabled }}
{{- $users := include "projectgate.webhook.users" . | fromYaml }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "projectgate.webhook.configurationMetadata" . | nindent 2 }}
webhooks:
  # Fails closed in every mode, or a stub's marks would be stored and its action lost.
  - name: actions.projectgate.dev
    {{- include "projectgate.webhook.client" (list . "/mutate-action") | nindent 4 }}
    sideEffects: None
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    failurePolicy: Fail
    rules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*", "*/status"], operations: [UPDATE], scope: "*"}
    objectSelector:
      matchExpressions:
        - {key: action.projectgate.dev/requested, operator: Exists}
    matchConditions:
      - name: by-argocd-server
        expression: >-
          {{ concat (get $users "server-user") (get $users "impersonated-user") | include "projectgate.webhook.userIn" }}
      - name: not-applied
        expression: "!has(request.options.fieldManager)"
      - name: newly-marked
        expression: >-
          !(object.metadata.?annotations[?'action.projectgate.dev/object'].orValue('') in
          ['', oldObject.metadata.?annotations[?'action.projectgate.dev/object'].orValue('')])
{{- end }}
