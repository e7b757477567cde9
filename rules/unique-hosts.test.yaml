apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [unique-hosts]
covers: [unique-hosts]
project: team-a
namespace: shop
inventory:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: blog, namespace: team-b, creationTimestamp: "2024-06-01T00:00:00Z"}
    spec:
      rules: [{host: blog.example.com}, {host: private.example.com}, {host: "*.blog.example.com"}, {}]
      tls: [{hosts: [secure.example.com, "*.example.com"]}, {secretName: default}]
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: api, namespace: shop}
    spec: {rules: [{host: shop.example.com}]}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: fallback, namespace: edge}
    spec: {defaultBackend: {service: {name: errors, port: {number: 80}}}}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: malformed, namespace: edge}
    spec: {rules: [null, text, {host: 5}], tls: [{hosts: text}, {hosts: [null, ""]}]}
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec: {rules: [{host: free.example.com}]}
cases:
  - name: a host that nobody has
    expect: allow
  - name: a host of the same namespace
    patch: {spec: {rules: [{host: shop.example.com}]}}
    expect: allow
  - name: a host of another namespace, which is all that the message tells
    patch: {spec: {rules: [{host: free.example.com}, {host: blog.example.com}]}}
    expect: deny
    rules: [host-not-taken]
    message: An Ingress in another namespace has the host blog.example.com. Choose another host.
  - name: the same host, spelt differently
    patch: {spec: {rules: [{host: Blog.Example.com.}]}}
    expect: deny
  - name: a certificate for another's host
    patch: {spec: {tls: [{hosts: [blog.example.com]}]}}
    expect: deny
  - name: a host that another has a certificate for
    patch: {spec: {rules: [{host: secure.example.com}]}}
    expect: deny
  - name: the same wildcard
    patch: {spec: {rules: [{host: "*.blog.example.com"}]}}
    expect: deny
  - name: a host below another's wildcard
    patch: {spec: {rules: [{host: my.blog.example.com}]}}
    expect: allow
  - name: a shared wildcard certificate
    patch: {spec: {tls: [{hosts: ["*.example.com"]}]}}
    expect: allow
  - name: a rule without a host
    patch: {spec: {rules: [{}]}}
    expect: allow
  - name: the older of two Ingresses keeps the host
    operation: UPDATE
    object: &older
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web, creationTimestamp: "2023-01-01T00:00:00Z"}
      spec: &blog {rules: [{host: blog.example.com}]}
    expect: allow
  - name: but its age wins it no other
    operation: UPDATE
    object: *older
    patch: {spec: {rules: [{host: blog.example.com}, {host: private.example.com}]}}
    expect: deny
    message: has the host private.example.com.
  - name: the younger does not keep the host
    operation: UPDATE
    object: &younger
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web, creationTimestamp: "2025-01-01T00:00:00Z"}
      spec: *blog
    expect: deny
  - name: and can drop it
    operation: UPDATE
    object: *younger
    patch: {spec: {rules: [{host: free.example.com}]}}
    expect: allow
  - name: of two that were created in one second, one gives way
    operation: UPDATE
    namespace: team-c
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: web, creationTimestamp: "2024-06-01T00:00:00Z"}
      spec: *blog
    expect: deny
  - name: a new Ingress cannot claim to be older
    object: *older
    expect: deny
