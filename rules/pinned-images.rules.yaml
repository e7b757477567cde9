# Every image names a version, so that what runs is what was reviewed.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: pinned-images
spec:
  params:
    floatingTags: [latest]
    requireDigest: false
  defs: |
    def unpinned_images:
      images | select(image | .digest == null and ($params.requireDigest or (.tag | glob($params.floatingTags))));
  require:
    - selects: workloads
      validation:
        - name: image-pinned
          jq: '[unpinned_images] == []'
          messageJq: >-
            "Pin image \(_listed(unpinned_images)) to
            \(if $params.requireDigest then "a digest" else "a version tag or a digest" end)."
