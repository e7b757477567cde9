projectgate_library(kube PUBLIC https)
