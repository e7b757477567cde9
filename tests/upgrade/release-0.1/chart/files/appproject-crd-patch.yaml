# A JSON patch that lets Argo CD's AppProject CRD keep inline rules. See docs/inline-rules.md.
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/clusterResourceWhitelist/items/x-kubernetes-preserve-unknown-fields
  value: true
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/clusterResourceBlacklist/items/x-kubernetes-preserve-unknown-fields
  value: true
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/namespaceResourceWhitelist/items/x-kubernetes-preserve-unknown-fields
  value: true
- op: add
  path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/namespaceResourceBlacklist/items/x-kubernetes-preserve-unknown-fields
  value: true
