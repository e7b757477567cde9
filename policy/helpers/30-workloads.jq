# A Pod is its own template. A Rollout with a workloadRef has none: the workload that it names is judged by itself.
def podtemplate:
  (if type == "object" then "\(.apiVersion) \(.kind)" else "" end) as $type
  | if $type == "apps/v1 Deployment" then .spec.template
    elif $type == "v1 Pod" then .
    elif $type == "batch/v1 CronJob" then .spec.jobTemplate.spec.template
    elif $type == "v1 PodTemplate" then .template
    elif $type == "apps/v1 StatefulSet" or $type == "apps/v1 DaemonSet" or $type == "apps/v1 ReplicaSet"
      or $type == "batch/v1 Job" or $type == "v1 ReplicationController" or $type == "argoproj.io/v1alpha1 Rollout"
    then .spec.template
    else _unknown_kind("podspec"; "a known workload")
    end;

def podspec: podtemplate | .spec;

def containers: podspec | (.containers, .initContainers, .ephemeralContainers) | values[];

def images: (containers | .image), (podspec | .volumes | values[] | .image | values | .reference);

def image:
  _text("image") as $reference
  | split("@") as [$name, $digest, $extra]
  | ($name // "" | split("/")) as $parts
  | (($parts | length) > 1
     and ($parts[0] | contains(".") or contains(":") or . == "localhost" or . != ascii_downcase)) as $has_registry
  | (if $has_registry then $parts[1:] else $parts end | join("/") | split(":")) as [$repository, $tag, $more]
  | if $repository == null or $extra != null or $more != null or $tag == "" or $digest == ""
      or ($tag // "" | contains("/")) or any($parts[], $repository; . == "" or . == "." or . == "..")
    then error("image: \($reference | tojson) is not an image reference")
    else .
    end
  | (if $has_registry then $parts[0] | ascii_downcase else "docker.io" end
     | if . == "index.docker.io" then "docker.io" else . end) as $registry
  | {
      registry: $registry,
      repository: (if $registry == "docker.io" and ($repository | contains("/") | not)
                   then "library/" + $repository else $repository end),
      tag: (if $tag == null and $digest == null then "latest" else $tag end),
      digest: $digest
    };
