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
No Services on the outside:
  object: {apiVersion: v1, kind: Service, metadata: {name: web}}
  cases:
    - {name: the default type, expect: allow}
    - {name: a load balancer, patch: {spec: {type: LoadBalancer}}, expect: deny}
    - {name: an external address, patch: {spec: {externalIPs: [192.0.2.1]}}, expect: deny}
A ceiling on replicas:
  object: *deployment
  cases:
    - {name: the default, expect: allow}
    - {name: too many, patch: {spec: {replicas: 11}}, expect: deny, message: at most 10}
    - {name: scaled, patch: {apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 11}}, expect: deny}
A memory budget for each pod:
  object: *deployment
  cases:
    - {name: the whole budget, expect: allow}
    - {name: a byte more, patch: {spec: {template: {spec: {initContainers: [{resources: {limits: {memory: 1}}}]}}}}, expect: deny}
    - {name: no limit, patch: {spec: {template: {spec: {initContainers: [{name: setup}]}}}}, expect: error}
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
  object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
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
