local template = obj.spec.jobTemplate
local metadata = template.metadata or {}

-- A Job's name has at most 63 characters and a CronJob's 52, which leaves room for a dash and ten digits.
metadata.name = obj.metadata.name .. "-" .. os.time()
metadata.namespace = obj.metadata.namespace
metadata.creationTimestamp = nil
metadata.annotations = metadata.annotations or {}
metadata.annotations["cronjob.kubernetes.io/instantiate"] = "manual"

-- An object from a file has no uid, and the API server refuses an owner without one.
if obj.metadata.uid then
  metadata.ownerReferences = { {
    apiVersion = obj.apiVersion, kind = obj.kind, name = obj.metadata.name, uid = obj.metadata.uid, controller = true,
  } }
end

local job = { apiVersion = "batch/v1", kind = "Job", metadata = metadata, spec = template.spec }
return { { operation = "create", resource = job } }
