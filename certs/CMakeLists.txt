projectgate_library(certs PUBLIC kube)
