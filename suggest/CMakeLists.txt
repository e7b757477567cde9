projectgate_library(suggest PUBLIC policy kube PRIVATE audit lint live)
