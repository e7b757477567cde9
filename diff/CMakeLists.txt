projectgate_library(diff PUBLIC policy kube https live secrets)
