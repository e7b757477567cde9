apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [pinned-images]
covers: [pinned-images]
project: team-a
namespace: shop
object: {apiVersion: v1, kind: Pod, metadata: {name: web}}
cases:
  - name: a version tag, and a digest
    patch: {spec: {containers: [{image: "web:1.2"}, {image: "web:latest@sha256:0a1b"}]}}
    expect: allow
  - name: the tag latest
    patch: {spec: {containers: [{image: "web:latest"}]}}
    expect: deny
    rules: [image-pinned]
    message: Pin image web:latest to a version tag or a digest.
  - name: a port is no tag
    patch: {spec: {containers: [{image: "mirror:5000/web"}]}}
    expect: deny
---
apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [pinned-images]
      params:
        requireDigest: true
covers: [pinned-images]
project: team-a
namespace: shop
object: {apiVersion: v1, kind: Pod, metadata: {name: web}}
cases:
  - name: a digest, where one is required
    patch: {spec: {containers: [{image: "web@sha256:0a1b"}]}}
    expect: allow
  - name: a version tag, where a digest is required
    patch: {spec: {containers: [{image: "web:1.2"}]}}
    expect: deny
    message: Pin image web:1.2 to a digest.
