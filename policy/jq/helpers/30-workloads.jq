# The kinds are those of policy/model/workloads.cpp.
# A Pod is its own template. A Rollout with a workloadRef has none: the workload that it names is judged by itself.
def podtemplate:
  (if type == "object" then .apiVersion else null end) as $version
  | if $version == "apps/v1"
      and (.kind == "Deployment" or .kind == "StatefulSet" or .kind == "DaemonSet" or .kind == "ReplicaSet")
    then .spec.template
    elif $version == "v1" and .kind == "Pod" then .
    elif $version == "batch/v1" and .kind == "CronJob" then .spec.jobTemplate.spec.template
    elif $version == "v1" and .kind == "PodTemplate" then .template
    elif ($version == "batch/v1" and .kind == "Job") or ($version == "v1" and .kind == "ReplicationController")
      or ($version == "argoproj.io/v1alpha1" and .kind == "Rollout")
    then .spec.template
    else _unknown_kind("podspec"; "a known workload")
    end;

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
