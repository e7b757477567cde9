# A tenant takes traffic for its own domains only.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: ingress-hosts
spec:
  params:
    domains: null
  defs: |
    def foreign_hosts: [$params.domains | _expanded] as $domains | hosts | select(in_domain($domains) | not);
  require:
    - group: networking.k8s.io
      kind: Ingress
      validation: &checks
        - name: host-in-domain
          jq: '[foreign_hosts] == []'
          messageJq: >-
            "Use hosts in \(_listed($params.domains | _expanded)), not
            \(_listed(foreign_hosts | if . == "*" then "every host (a missing host name, or a default backend)" else . end))."
    - {group: gateway.networking.k8s.io, kind: Gateway, validation: *checks}
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, validation: *checks}
    - {group: gateway.networking.k8s.io, kind: GRPCRoute, validation: *checks}
    - {group: gateway.networking.k8s.io, kind: TLSRoute, validation: *checks}
