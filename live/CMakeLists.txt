projectgate_library(live PUBLIC kube policy)
