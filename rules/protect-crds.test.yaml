apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [protect-crds]
covers: [protect-crds]
project: team-a
namespace: shop
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: applications.argoproj.io}
  spec: {group: argoproj.io, scope: Namespaced, names: {kind: Application, plural: applications}}
cases:
  - name: a CRD of Argo CD
    expect: deny
    rules: [crd-not-protected]
    message: The platform owns the CRD applications.argoproj.io.
  - name: deleting it
    operation: DELETE
    expect: deny
  - name: a CRD of a Kubernetes project
    patch: {metadata: {name: applications.app.k8s.io}, spec: {group: app.k8s.io}}
    expect: deny
  - name: a group that only ends alike
    patch: &own {metadata: {name: applications.notargoproj.io}, spec: {group: notargoproj.io}}
    expect: allow
  - name: deleting the tenant's own
    operation: DELETE
    patch: *own
    expect: allow
