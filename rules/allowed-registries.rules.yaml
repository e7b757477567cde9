# Every image comes from a listed registry, or from a listed path in one.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: allowed-registries
spec:
  params:
    registries: null
  defs: |
    # The host and the path are matched apart, so that a star in the host cannot run on into the path.
    def comes_from($source):
      ($source | rtrimstr("/") | split("/")) as $parts
      | ($parts[1:] | join("/")) as $path
      | (.registry | glob($parts[0])) and ($path == "" or (.repository | glob($path, $path + "/*")));
    def foreign_images:
      [$params.registries | _expanded] as $sources
      | images | select(image as $image | any($sources[]; . as $source | $image | comes_from($source)) | not);
  require:
    - selects: workloads
      validation:
        - name: image-registry
          jq: '[foreign_images] == []'
          messageJq: >-
            "Image \(_listed(foreign_images)) is not from an allowed registry. Use an image from
            \(_listed($params.registries | _expanded))."
