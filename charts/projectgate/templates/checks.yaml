{{- /* What values.schema.json cannot say, or cannot say clearly. */}}
{{- if eq .Release.Namespace .Values.argocd.namespace }}
{{- fail "projectgate's own namespace is exempt from the gate, so it cannot be Argo CD's: install with --namespace projectgate" }}
{{- end }}
{{- if and .Values.hub.kubeconfigSecret (not (and .Values.cluster.server .Values.cluster.name)) }}
{{- fail "hub.kubeconfigSecret needs cluster.server and cluster.name: how Argo CD's destinations name this cluster" }}
{{- end }}
{{- if and (eq .Values.tls.mode "secret") (not (and .Values.tls.secretName (contains "BEGIN CERTIFICATE" .Values.tls.caBundle))) }}
{{- fail "tls.mode=secret needs tls.secretName, and tls.caBundle as PEM text (--set-file tls.caBundle=ca.crt)" }}
{{- end }}
{{- range $index, $lookup := .Values.lookups }}
{{- if and (or (has "" .apiGroups) (has "*" .apiGroups)) (or (has "secrets" .resources) (has "*" .resources)) }}
{{- fail (printf "lookups[%d] covers Secrets, which no rule may look up: name the other resources one by one" $index) }}
{{- end }}
{{- end }}
{{- $plans := include "projectgate.plans" . | fromYaml }}
{{- if and (eq $plans.unplanned "deny") (not $plans.tokenSecret) }}
{{- fail "plans.unplanned=deny needs plans.tokenSecret: without a token no sync is judged as a whole, so none would be denied" }}
{{- end }}
{{- if and $plans.tokenSecret .Values.hub.kubeconfigSecret (not .Values.plans.argocdServer) }}
{{- fail "on a managed cluster, plans.tokenSecret needs plans.argocdServer: the URL at which its pods reach the hub's argocd-server" }}
{{- end }}
{{- if and $plans.tokenSecret $plans.caSecret (hasPrefix "http://" $plans.argocdServer) }}
{{- fail "plans.caSecret verifies nothing over http://: use an https:// plans.argocdServer, or leave plans.caSecret empty" }}
{{- end }}
