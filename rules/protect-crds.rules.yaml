# Tenants may not write or delete the CRDs that the platform installs.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: protect-crds
spec:
  params:
    protectedCrds: ["*.argoproj.io", "*.projectgate.dev", "*.k8s.io", "*.kubernetes.io"]
  require:
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      validation:
        - name: crd-not-protected
          jq: .metadata.name | glob($params.protectedCrds) | not
          messageJq: >-
            "The platform owns the CRD \(.metadata.name). Leave it out of the Application; for a Helm chart, set
            skipCrds: true."
