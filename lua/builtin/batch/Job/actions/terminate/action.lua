local os = require("os")

if not obj.status then return obj end

local conditions = obj.status.conditions or {}
local endings = { Complete = true, Failed = true, FailureTarget = true, SuccessCriteriaMet = true }
for _, condition in ipairs(conditions) do
  if endings[condition.type] and condition.status == "True" then return obj end
end

-- On this condition, the Job controller stops the Pods and then marks the Job as Failed.
conditions[#conditions + 1] = {
  type = "FailureTarget",
  status = "True",
  reason = "ManuallyTerminated",
  message = "Job was terminated explicitly through Argo CD",
  lastTransitionTime = os.date("!%Y-%m-%dT%H:%M:%SZ"),
}
obj.status.conditions = conditions
return obj
