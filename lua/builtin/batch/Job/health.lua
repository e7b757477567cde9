-- Argo CD reads the status of no condition but Suspended, so a Job that was resumed is Healthy while it runs.
local failure, outcome, suspended
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if condition.type == "Failed" then failure = condition end
  if condition.type == "Complete" or condition.type == "Suspended" then outcome = condition end
  if condition.type == "Suspended" and condition.status == "True" then suspended = true end
end

if failure then return { status = "Degraded", message = failure.message } end
if suspended then return { status = "Suspended" } end
if outcome then return { status = "Healthy", message = outcome.message } end
return { status = "Progressing" }
