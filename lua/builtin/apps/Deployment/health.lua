if obj.apiVersion ~= "apps/v1" then
  return { status = "Unknown", message = "unsupported Deployment GVK: " .. obj.apiVersion .. ", Kind=Deployment" }
end

local metadata, spec, status = obj.metadata or {}, obj.spec or {}, obj.status or {}
if spec.paused then return { status = "Suspended", message = "Deployment is paused" } end

local function waiting(...)
  return { status = "Progressing", message = "Waiting for rollout to finish: " .. string.format(...) }
end

if (status.observedGeneration or 0) < (metadata.generation or 0) then
  return waiting("observed deployment generation less than desired generation")
end

for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Progressing" and condition.reason == "ProgressDeadlineExceeded" then
    local message = string.format("Deployment %q exceeded its progress deadline", metadata.name or "")
    return { status = "Degraded", message = message }
  end
end

local wanted, running = spec.replicas or 0, status.replicas or 0
local updated, available = status.updatedReplicas or 0, status.availableReplicas or 0
if updated < wanted then return waiting("%d out of %d new replicas have been updated...", updated, wanted) end
if updated < running then return waiting("%d old replicas are pending termination...", running - updated) end
if available < updated then return waiting("%d of %d updated replicas are available...", available, updated) end
return { status = "Healthy" }
