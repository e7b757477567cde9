apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [ingress-hosts]
      params:
        domains: ["{project}.example.com", example.org]
covers: [ingress-hosts]
project: team-a
namespace: shop
object:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec:
    rules: [{host: team-a.example.com}, {host: "*.team-a.example.com"}, {host: shop.example.org}]
cases:
  - name: the domains, and names below them
    expect: allow
  - name: a name that only ends alike
    patch: {spec: {rules: [{host: myteam-a.example.com}]}}
    expect: deny
    rules: [host-in-domain]
    message: Use hosts in example.org, team-a.example.com, not myteam-a.example.com.
  - name: a wildcard above the domain
    patch: {spec: {rules: [{host: "*.example.com"}]}}
    expect: deny
  - name: a certificate for another's name
    patch: {spec: {tls: [{hosts: [team-b.example.com]}]}}
    expect: deny
  - name: a rule without a host
    patch: {spec: {rules: [{http: {paths: []}}]}}
    expect: deny
    message: every host
  - name: a default backend
    patch: {spec: {defaultBackend: {service: {name: web}}}}
    expect: deny
  - name: an HTTPRoute in the domain
    object: &route {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {}}
    patch: {spec: {hostnames: [web.team-a.example.com]}}
    expect: allow
  - name: an HTTPRoute without host names
    object: *route
    expect: deny
  - name: a Gateway that listens for another's name
    object: *route
    patch: {kind: Gateway, spec: {listeners: [{protocol: TCP}, {protocol: HTTPS, hostname: team-b.example.com}]}}
    expect: deny
    message: not team-b.example.com.
