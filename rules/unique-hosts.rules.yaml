# An Ingress host belongs to one namespace.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: unique-hosts
spec:
  defs: |
    # This is the lookup's key, so it runs on every Ingress of the cluster, and an error would deny everyone's writes.
    # A wildcard under tls routes nothing: it names a certificate, which many namespaces may hold.
    def claimed_hosts:
      .spec | objects
      | (.rules | arrays[] | objects | .host | strings),
        (.tls | arrays[] | objects | .hosts | arrays[] | strings | select(startswith("*") | not))
      | ascii_downcase | rtrimstr(".") | select(. != "");

    # What has not been created yet comes last. The namespace settles a tie.
    def seniority: [.metadata.creationTimestamp // "never", .metadata.namespace];

    # Of two Ingresses that have a host already, the older keeps it. Otherwise a latecomer could lock its owner out.
    def taken_hosts:
      [claimed_hosts] as $claimed
      | [$oldObject | claimed_hosts] as $held
      | $lookups.ingressesSharingHost[] | select(.metadata.namespace != $namespace)
      | (if seniority > ($oldObject | seniority) then $claimed - $held else $claimed end) as $contested
      | $contested - ($contested - [claimed_hosts]) | .[];
  lookups:
    - {name: ingressesSharingHost, group: networking.k8s.io, kind: Ingress, scope: cluster, key: claimed_hosts}
  require:
    - group: networking.k8s.io
      kind: Ingress
      validation:
        - name: host-not-taken
          jq: '[taken_hosts] == []'
          messageJq: '"An Ingress in another namespace has the host \(_listed(taken_hosts)). Choose another host."'
