# The cases for each heading of docs/rules/cookbook.md. test_documented_examples.py makes suites of them.
Any CRD but the platform's:
  object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: orders.acme.cert-manager.io}
    spec: {group: acme.cert-manager.io}
  cases:
    - {name: the platform's, expect: deny}
    - {name: deleting it, operation: DELETE, expect: deny}
    - {name: the tenant's, patch: {spec: {group: example.com}}, expect: allow}
Only Ingresses in a shared namespace:
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
  cases:
    - {name: elsewhere, namespace: shop, expect: allow}
    - {name: there, namespace: edge, expect: deny}
    - {name: an Ingress, namespace: edge, patch: {apiVersion: networking.k8s.io/v1, kind: Ingress}, expect: allow}
Namespaces named after the project:
  object: &namespace {apiVersion: v1, kind: Namespace, metadata: {name: team-a-shop, labels: {tier: low}}}
  cases:
    - {name: own, expect: allow}
    - {name: another's, patch: {metadata: {name: team-ab}}, expect: deny, message: Start the name with team-a-.}
A required label:
  object: &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {template: {spec: {containers: [{name: web, image: nginx, resources: {limits: {memory: 2048Mi}}}]}}}
  cases:
    - {name: without, expect: deny}
    - {name: with, patch: {metadata: {labels: {cost-center: shop}}}, expect: allow}
Labels that name the team:
  object: *deployment
  cases:
    - {name: own, patch: {metadata: {labels: {team: team-a, tier: backend}}}, expect: allow}
    - {name: another's, patch: {metadata: {labels: {team: team-b, tier: backend}}}, expect: deny}
No Services on the outside:
  object: &service {apiVersion: v1, kind: Service, metadata: {name: web}}
  cases:
    - {name: the default type, expect: allow}
    - {name: a load balancer, patch: {spec: {type: LoadBalancer}}, expect: deny}
    - {name: an external address, patch: {spec: {externalIPs: [192.0.2.1]}}, expect: deny}
A ceiling on replicas:
  object: *deployment
  cases:
    - {name: the default, expect: allow}
    - {name: too many, patch: {spec: {replicas: 11}}, expect: deny, message: at most 10}
    - name: scaled
      operation: UPDATE
      inventory: [*deployment]
      object: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 1}}
      patch: {spec: {replicas: 11}}
      expect: deny
A memory budget for each pod:
  object: *deployment
  cases:
    - {name: the whole budget, expect: allow}
    - {name: a byte more, patch: {spec: {template: {spec: {initContainers: [{resources: {limits: {memory: 1}}}]}}}}, expect: deny}
    - {name: no limit, patch: {spec: {template: {spec: {initContainers: [{name: setup}]}}}}, expect: error}
Certificates that last 90 days at most:
  object: {apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: web, namespace: shop}}
  cases:
    - {name: the default, expect: allow}
    - {name: more only as text, patch: {spec: {duration: 720h0m0s}}, expect: allow}
    - {name: a second more, patch: {spec: {duration: 2160h1s}}, expect: deny}
Load balancers for private networks only:
  object: *service
  cases:
    - {name: no load balancer, expect: allow}
    - {name: private, patch: {spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.1.0.0/16, "fd12::/64"]}}, expect: allow}
    - {name: wider, patch: {spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/7]}}, expect: deny, message: "10.0.0.0/8 or fd00::/8"}
    - {name: no ranges, patch: {spec: {type: LoadBalancer}}, expect: deny}
No egress block that reaches the nodes:
  object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}}
  cases:
    - {name: elsewhere, patch: {spec: {egress: [{to: [{podSelector: {}}, {ipBlock: {cidr: 10.1.0.0/16}}]}]}}, expect: allow}
    - {name: everywhere, patch: {spec: {egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}}, expect: deny}
A minimum version of an image:
  object: *deployment
  cases:
    - {name: latest, expect: error}
    - {name: recent, patch: {spec: {template: {spec: {containers: [{image: "nginx:1.26.0"}, {image: redis}]}}}}, expect: allow}
    - {name: later only as text, patch: {spec: {template: {spec: {containers: [{image: "nginx:1.9"}]}}}}, expect: deny}
An operator's pods under the same rules:
  object: *deployment
  namespace: shop
  cases:
    - {name: floating, patch: {apiVersion: serving.knative.dev/v1, kind: Service}, expect: deny}
    - name: pinned
      patch: {apiVersion: serving.knative.dev/v1, kind: Service, spec: {template: {spec: {containers: [{image: "nginx:1"}]}}}}
      expect: allow
Two replicas in production:
  object: *deployment
  cases:
    - {name: one in staging, serverName: staging, expect: allow}
    - {name: one, serverName: prod, expect: deny}
    - {name: two, serverName: prod, patch: {spec: {replicas: 2}}, expect: allow}
NodePorts in sandbox namespaces only:
  object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort}}
  inventory: [*namespace, {apiVersion: v1, kind: Namespace, metadata: {name: play, labels: {tier: sandbox}}}]
  cases:
    - {name: a sandbox, namespace: play, expect: allow}
    - {name: another tier, namespace: team-a-shop, expect: deny}
    - {name: no Namespace yet, namespace: new, expect: deny}
No volumes for previews:
  object: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
  policies:
    - apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: pr-7, labels: {stage: preview}}
      spec: &destined {project: team-a, destination: {server: "https://kubernetes.default.svc", namespace: default}}
    - {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}, spec: *destined}
  cases:
    - {name: a preview, app: pr-7, expect: deny}
    - {name: another Application, app: shop, expect: allow}
A StorageClass that exists:
  object: *claim
  inventory: [{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disk}]
  cases:
    - {name: the default, expect: allow}
    - {name: known, patch: {spec: {storageClassName: fast}}, expect: allow}
    - {name: mistyped, patch: {spec: {storageClassName: fats}}, expect: deny, message: StorageClasses fast.}
A NetworkPolicy for each workload:
  object: *deployment
  inventory:
    - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: all, namespace: closed}, spec: {}}
    - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web, namespace: shop}, spec: {podSelector: {matchLabels: {app: web}}}}
  cases:
    - {name: one for every pod, namespace: closed, expect: allow}
    - {name: selected, namespace: shop, patch: {spec: {template: {metadata: {labels: {app: web}}}}}, expect: allow}
    - {name: not selected, namespace: shop, expect: deny}
A disruption budget from three replicas:
  object: *deployment
  inventory: []
  cases:
    - {name: two, patch: {spec: {replicas: 2}}, expect: allow}
    - {name: three, patch: {spec: {replicas: 3}}, expect: deny}
One namespace for each host:
  object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: manual}, spec: &host {rules: [{host: shop.example.com}]}}
  inventory: [{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop}, spec: *host}]
  cases:
    - {name: taken, namespace: blog, expect: deny}
    - {name: excepted, namespace: docs, expect: allow}
A label that cannot change:
  object: *namespace
  cases:
    - {name: created, expect: allow}
    - {name: kept, operation: UPDATE, patch: {metadata: {labels: {other: x}}}, expect: allow}
    - {name: removed, operation: UPDATE, patch: {metadata: {labels: null}}, expect: deny}
A new rule for changed images only:
  object: *deployment
  cases:
    - {name: created, expect: deny}
    - {name: scaled, operation: UPDATE, patch: {spec: {replicas: 2}}, expect: allow}
    - {name: upgraded, operation: UPDATE, patch: {spec: {template: {spec: {containers: [{image: "nginx:2"}]}}}}, expect: deny}
    - {name: moved, operation: UPDATE, patch: {spec: {template: {spec: {containers: [{image: ghcr.io/a/b}]}}}}, expect: allow}
Volumes that survive a prune:
  object: *claim
  cases:
    - {name: created, expect: allow}
    - {name: deleted, operation: DELETE, expect: deny}
    - {name: disposable, operation: DELETE, patch: {metadata: {annotations: {example.com/disposable: "true"}}}, expect: allow}
A warning before a rule is enforced:
  object: *deployment
  cases:
    - {name: without, expect: warn}
    - {name: with, patch: {spec: {template: {spec: {containers: [{readinessProbe: {}}]}}}}, expect: allow}
An exception that expires:
  object: *deployment
  cases:
    - {name: another workload, expect: deny}
    - {name: in time, time: "2099-12-31", patch: {metadata: {name: legacy}}, expect: allow}
    - {name: too late, time: "2100-01-01", patch: {metadata: {name: legacy}}, expect: deny}
