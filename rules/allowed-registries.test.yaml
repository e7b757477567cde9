apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [allowed-registries]
      params:
        registries: ["ghcr.io/acme/{project}/", docker.io/library, "*.registry.example.com", "mirror:5000"]
covers: [allowed-registries]
project: team-a
namespace: shop
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    containers: [{name: web, image: "ghcr.io/acme/team-a/web:1"}]
cases:
  - name: the project's own path
    expect: allow
  - name: a short name, a subdomain and a port
    patch:
      spec:
        initContainers: [{image: nginx}, {image: eu.registry.example.com/a/b}, {image: "mirror:5000/app"}]
    expect: allow
  - name: another project's path
    patch: {spec: {initContainers: [{image: "ghcr.io/acme/team-ab/web:1"}]}}
    expect: deny
    rules: [image-registry]
    message: Image ghcr.io/acme/team-ab/web:1 is not from an allowed registry.
  - name: a host that only starts alike
    patch: {spec: {containers: [{image: ghcr.io.example.com/acme/team-a/web}]}}
    expect: deny
  - name: an allowed host in the path of another
    patch: {spec: {containers: [{image: example.org/eu.registry.example.com/web}]}}
    expect: deny
  - name: a user's repository on Docker Hub
    patch: {spec: {containers: [{image: someone/nginx}]}}
    expect: deny
  - name: an image volume
    patch: {spec: {volumes: [{name: tools, image: {reference: example.org/tools}}]}}
    expect: deny
  - name: a path that climbs out
    patch: {spec: {containers: [{image: ghcr.io/acme/team-a/../team-b/web}]}}
    expect: error
    message: is not an image reference
  - name: a Rollout that refers to a Deployment has no images of its own
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: web}
      spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
    expect: allow
