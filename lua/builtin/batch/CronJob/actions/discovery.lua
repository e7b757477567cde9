local suspended = (obj.spec or {}).suspend == true
return {
  ["create-job"] = { iconClass = "fa fa-fw fa-plus", displayName = "Create Job" },
  suspend = { iconClass = "fa fa-fw fa-pause", disabled = suspended },
  resume = { iconClass = "fa fa-fw fa-play", disabled = not suspended },
}
