local finished = false
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if (condition.type == "Complete" or condition.type == "Failed") and condition.status == "True" then
    finished = true
  end
end

local suspended = (obj.spec or {}).suspend == true
return {
  suspend = { iconClass = "fa fa-fw fa-pause", disabled = finished or suspended },
  resume = { iconClass = "fa fa-fw fa-play", disabled = finished or not suspended },
}
