# Admit everything, and report what would be denied. Syncs also go on while projectgate is down.
warnOnly: false
# Deny the writes of a project that no ProjectPolicy covers.
requirePolicy: false
# What happens to a write by Argo CD that no Application accounts for: deny, warn or allow.
unattributed: deny

argocd:
  namespace: argocd
  # Whose writes are gated: user names, in which * and ? are wildcards.
  # Empty means argocd-application-controller in the namespace above, and kube-system's argocd-manager.
  controllerUsers: []
  # Empty means argocd-server in the namespace above, and kube-system's argocd-manager.
  serverUsers: []
  # The accounts in AppProjects' destinationServiceAccounts, such as system:serviceaccount:*:deployer.
  impersonatedUsers: []
  # Must equal application.instanceLabelKey in argocd-cm if Argo CD tracks by label.
  instanceLabelKey: app.kubernetes.io/instance

# This cluster, as Argo CD's destinations name it. Set both, or neither in Argo CD's own cluster.
cluster:
  server: ""
  name: ""

hub:
  # On a managed cluster: a Secret whose key `kubeconfig` can read projects in Argo CD's cluster.
  kubeconfigSecret: ""

image:
  repository: projectgate
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:0123...; it wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

crds:
  # Install and upgrade the ProjectPolicy CRD. Uninstalling never removes it.
  install: true

tls:
  # selfManaged, certManager or secret.
  mode: selfManaged
  # certManager: such as {kind: ClusterIssuer, name: internal}. It must fill ca.crt. Empty makes a private CA.
  issuerRef: {}
  # secret: a kubernetes.io/tls Secret for <service>.<namespace>.svc, and the PEM of the CA that signed it.
  secretName: ""
  caBundle: ""

webhook:
  replicas: 2
  # Processes that run jq, in each replica. Each may take 256 MiB.
  workers: 4
  # With Fail, Argo CD's syncs are refused while projectgate is down. With Ignore, they go unchecked.
  failurePolicy: Fail
  timeoutSeconds: 10
  # How long a stopping replica keeps serving, while the Service stops sending to it.
  shutdownDelaySeconds: 5
  port: 8443
  opsPort: 8080
  servicePort: 443
  # For a control plane that cannot reach pod addresses.
  hostNetwork: false
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1536Mi}
  extraArgs: []

# These apply to all of the chart's pods.
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
# Set the three ids to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

monitoring:
  # The next two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Added to all three, for the selectors of your Prometheus.
  labels: {}

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may reach the webhook's port, and its metrics. Empty means anyone.
  apiServerFrom: []
  metricsFrom: []

# A periodic audit of what Applications already manage.
audit:
  enabled: false
  replicas: 1
  interval: 1h
  # Write an openreports.io Report for each Application, if that CRD is installed.
  reports: true
  # What the audit's own ServiceAccount may list.
  readRules:
    - {apiGroups: ["*"], resources: ["*"]}
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

# The service behind `projectgate diff --server`.
diff:
  enabled: false
  replicas: 1
  # Let read-only callers also change paths, value files and plugin settings.
  full: false
  # Empty means https://argocd-server.<argocd.namespace>.svc.
  argocdServer: ""
  # A Secret whose ca.crt signed argocd-server's certificate.
  argocdCASecret: ""
  # The service's own kubernetes.io/tls Secret. Required.
  tlsSecret: ""
  # ConfigManagementPlugin objects.
  plugins: []
  # Empty means the main image's repository, and its tag followed by -diff.
  image:
    repository: ""
    tag: ""
  cacheSize: 4Gi
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  extraArgs: []
  extraVolumes: []
  extraVolumeMounts: []

# Refresh an Application when a Secret or ConfigMap that its plugin env refers to changes.
refresh:
  enabled: false
  # Where its own ServiceAccount may watch Secrets and ConfigMaps.
  namespaces: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
