{{/* Whether Applications have a webhook of their own, which fails closed: "true" or "". */}}
{{- define "projectgate.applications.failClosed" -}}
{{- if and (eq (.Values.webhook.applicationFailurePolicy | default "Ignore") "Fail") (not .Values.warnOnly) }}true{{ end }}
{{- end }}

{{/* A match condition that passes all that changes_or_syncs_application() in policy/applications/ does, and no other
     update of status, finalizers or the annotations by which Argo CD's parts signal to each other.
     A condition that runs out of CEL's budget counts as a failed call, so a long list of annotations is not walked. */}}
{{- define "projectgate.applications.changedOrSynced" -}}
{{- $users := include "projectgate.webhook.users" . | fromYaml -}}
- name: changes-or-syncs-application
  expression: >-
    request.resource.resource != 'applications' || request.operation != 'UPDATE' ||
    object.?spec != oldObject.?spec || (has(object.operation) && object.?operation != oldObject.?operation) ||
    (has(object.operation) && object.?status.?operationState.?operation.hasValue() &&
    !{{ include "projectgate.webhook.userIn" (concat (get $users "controller-user") (get $users "server-user")) }} &&
    (object.?status.?operationState.?operation != oldObject.?status.?operationState.?operation ||
    (object.?status.?operationState.?phase != oldObject.?status.?operationState.?phase &&
    oldObject.?status.?operationState.?phase.orValue('') in ['Succeeded', 'Failed', 'Error']))) ||
    object.metadata.?labels != oldObject.metadata.?labels ||
    (object.metadata.?annotations != oldObject.metadata.?annotations &&
    [[object, oldObject], [oldObject, object]].exists(pair, size(pair[0].metadata.?annotations.orValue({})) > 1000 ||
    pair[0].metadata.?annotations.orValue({}).exists(key,
    pair[0].metadata.annotations[?key] != pair[1].metadata.?annotations[?key] &&
    !key.startsWith('argocd.argoproj.io/refresh') && !key.startsWith('argocd.argoproj.io/hydrate') &&
    !(key in ['notified.notifications.argoproj.io', 'argocd.argoproj.io/application-set-refresh',
    'argocd.argoproj.io/deletion-approved']))))
{{- end }}

{{/* CEL: the writes of an Application that must go on while projectgate is down. None moves it to another project.
     One is an update of an Application that deploys projectgate or Argo CD, and goes on doing so.
     The other is argocd-server's termination of a sync, which writes the whole Application back and can respell it. */}}
{{- define "projectgate.applications.isRepair" -}}
{{- $server := get (include "projectgate.webhook.users" . | fromYaml) "server-user" -}}
request.operation == 'UPDATE' && object.?spec.?project == oldObject.?spec.?project &&
([object, oldObject].all(o, o.?spec.?destination.?namespace.orValue('') in
['{{ .Release.Namespace }}', '{{ .Values.argocd.namespace }}']) ||
({{ include "projectgate.webhook.userIn" $server }} && has(oldObject.operation) &&
object.?status.?operationState.?phase.orValue('') == 'Terminating' &&
object.?status.?operationState.?phase != oldObject.?status.?operationState.?phase))
{{- end }}
