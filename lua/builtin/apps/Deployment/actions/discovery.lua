local paused = (obj.spec or {}).paused == true
return {
  restart = { iconClass = "fa fa-fw fa-redo" },
  scale = { iconClass = "fa fa-fw fa-plus-circle", params = { { name = "replicas" } } },
  pause = { iconClass = "fa fa-fw fa-pause-circle", disabled = paused },
  resume = { iconClass = "fa fa-fw fa-play-circle", disabled = not paused },
}
