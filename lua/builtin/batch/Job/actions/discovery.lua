local endings = { Complete = true, Failed = true, FailureTarget = true, SuccessCriteriaMet = true }
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if endings[condition.type] and condition.status == "True" then return {} end
end

local suspended = (obj.spec or {}).suspend
return {
  suspend = not suspended and { iconClass = "fa fa-fw fa-pause" } or nil,
  resume = suspended and { iconClass = "fa fa-fw fa-play" } or nil,
  terminate = obj.status and { iconClass = "fa fa-fw fa-stop" },
}
