# Stands in for Argo CD's CRD. Like it, the four lists refuse or prune the fields that Argo CD does not know.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: appprojects.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: AppProject, plural: appprojects, singular: appproject, listKind: AppProjectList}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                clusterResourceWhitelist: &cluster-list
                  type: array
                  items:
                    type: object
                    required: [group, kind]
                    properties: {group: {type: string}, kind: {type: string}, name: {type: string}}
                clusterResourceBlacklist: *cluster-list
                namespaceResourceWhitelist: &namespace-list
                  type: array
                  items:
                    type: object
                    required: [group, kind]
                    properties: {group: {type: string}, kind: {type: string}}
                namespaceResourceBlacklist: *namespace-list
