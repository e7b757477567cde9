{{/* matchConditions that keep Argo CD's housekeeping going while projectgate is down.
     Each leaves out no more than policy/housekeeping.cpp admits, and nothing that a tenant can sync.
     A user in both lists, as argocd-manager is, only ever writes for tenants. */}}
{{- define "projectgate.webhook.notHousekeeping" -}}
{{- $users := include "projectgate.webhook.users" . | fromYaml }}
{{- $controller := get $users "controller-user" | include "projectgate.webhook.userIn" }}
{{- $server := get $users "server-user" | include "projectgate.webhook.userIn" }}
{{- $inArgocd := printf "request.?namespace.orValue('') == '%s'" .Values.argocd.namespace -}}
- name: not-access-review
  expression: >-
    !(request.resource.group in ['authorization.k8s.io', 'authentication.k8s.io'])
# A synced Event has a tracking annotation or label.
- name: not-event
  expression: >-
    !(request.resource.group == '' && request.resource.resource == 'events' && request.operation == 'CREATE' &&
    {{ $controller }} !=
    {{ $server }} &&
    !has(request.options.fieldManager) &&
    ({{ $inArgocd }} || object.?involvedObject.?apiVersion.orValue('') == 'argoproj.io/v1alpha1') &&
    !object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].hasValue() && !has(object.metadata.labels))
# Status, operation, finalizers and refresh annotations. A sync names its field manager.
- name: not-bookkeeping
  expression: >-
    !(request.resource.group == 'argoproj.io' && request.resource.resource in ['applications', 'appprojects'] &&
    request.operation == 'UPDATE' &&
    {{ $controller }} !=
    {{ $server }} &&
    !has(request.options.fieldManager) &&
    object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels &&
    object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
    [[object, oldObject], [oldObject, object]].all(pair, pair[0].metadata.?annotations.orValue({}).all(key,
    key.startsWith('argocd.argoproj.io/refresh') || key.startsWith('argocd.argoproj.io/hydrate') ||
    pair[0].metadata.annotations[?key] == pair[1].metadata.?annotations[?key])) &&
    ({{ $server }} ||
    !has(object.operation) || object.?operation == oldObject.?operation ||
    (object.operation.?initiatedBy.?automated.orValue(false) && !object.operation.?sync.?manifests.hasValue())))
- name: not-shard-map
  expression: >-
    !(request.resource.group == '' && request.resource.resource == 'configmaps' && {{ $inArgocd }} &&
    request.?name.orValue('') == 'argocd-app-controller-shard-cm' && request.operation != 'DELETE' &&
    {{ $controller }} &&
    !{{ $server }} &&
    !has(request.options.fieldManager) &&
    !object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].hasValue() && !has(object.metadata.labels))
# argocd-server's own settings, and the Argo CD objects that no Application has synced.
- name: not-settings
  expression: >-
    !({{ $server }} &&
    !{{ $controller }} &&
    ((request.resource.group == '' && {{ $inArgocd }} && request.operation != 'DELETE' &&
    request.resource.resource + '/' + request.?name.orValue('') in ['secrets/argocd-secret',
    'secrets/argocd-initial-admin-secret', 'configmaps/argocd-cm',
    'configmaps/argocd-ssh-known-hosts-cm', 'configmaps/argocd-tls-certs-cm', 'configmaps/argocd-gpg-keys-cm']) ||
    [request.operation == 'CREATE' ? object : oldObject].all(o,
    ((request.resource.group == 'argoproj.io' &&
    request.resource.resource in ['applications', 'appprojects', 'applicationsets']) ||
    (request.resource.group == '' && request.resource.resource == 'secrets' && {{ $inArgocd }} &&
    o.metadata.?labels[?'argocd.argoproj.io/secret-type'].hasValue())) &&
    !o.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].hasValue() &&
    !o.metadata.?labels[?{{ quote .Values.argocd.instanceLabelKey }}].hasValue())))
{{- end }}
