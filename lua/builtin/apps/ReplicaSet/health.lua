if obj.apiVersion ~= "apps/v1" then
  return { status = "Unknown", message = "unsupported ReplicaSet GVK: " .. obj.apiVersion .. ", Kind=ReplicaSet" }
end

local metadata, spec, status = obj.metadata or {}, obj.spec or {}, obj.status or {}
local function waiting(...)
  return { status = "Progressing", message = "Waiting for rollout to finish: " .. string.format(...) }
end

if (status.observedGeneration or 0) < (metadata.generation or 0) then
  return waiting("observed replica set generation less than desired generation")
end

for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "ReplicaFailure" and condition.status == "True" then
    return { status = "Degraded", message = condition.message }
  end
end

local wanted, available = spec.replicas or 0, status.availableReplicas or 0
if available < wanted then return waiting("%d out of %d new replicas are available...", available, wanted) end
return { status = "Healthy" }
