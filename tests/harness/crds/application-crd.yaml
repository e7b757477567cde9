# Stands in for Argo CD's CRD. Like it, it has no status subresource, and `plugin` keeps only Argo CD's fields.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applications.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Application, plural: applications, singular: application, listKind: ApplicationList}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            operation: &anything {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: *anything
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              required: [project, destination]
              properties:
                project: {type: string}
                destination: *anything
                source: &source
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    plugin:
                      type: object
                      properties:
                        name: {type: string}
                        parameters: {type: array, items: *anything}
                        env:
                          type: array
                          items:
                            type: object
                            required: [name, value]
                            properties: {name: {type: string}, value: {type: string}}
                sources: {type: array, items: *source}
