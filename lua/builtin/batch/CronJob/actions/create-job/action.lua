local os = require("os")

local template = obj.spec.jobTemplate
local metadata = template.metadata or {}

-- A Job's name has at most 63 characters and a CronJob's 52, which leaves room for a dash and ten digits.
metadata.name = obj.metadata.name .. "-" .. os.date("!%y%m%d%H%M")
metadata.namespace = obj.metadata.namespace
metadata.creationTimestamp = nil
metadata.annotations = metadata.annotations or {}
metadata.annotations["cronjob.kubernetes.io/instantiate"] = "manual"
metadata.ownerReferences = { {
  apiVersion = obj.apiVersion, kind = obj.kind, name = obj.metadata.name, uid = obj.metadata.uid,
  controller = true, blockOwnerDeletion = true,
} }

local job = { apiVersion = "batch/v1", kind = "Job", metadata = metadata, spec = template.spec }
return { { operation = "create", resource = job } }
