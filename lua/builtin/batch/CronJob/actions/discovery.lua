local suspended = (obj.spec or {}).suspend
return {
  ["create-job"] = { iconClass = "fa fa-fw fa-plus", displayName = "Create Job" },
  suspend = not suspended and { iconClass = "fa fa-fw fa-pause" } or nil,
  resume = suspended and { iconClass = "fa fa-fw fa-play" } or nil,
}
