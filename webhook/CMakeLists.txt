projectgate_library(webhook PUBLIC policy https PRIVATE PkgConfig::prometheus)
target_link_libraries(webhook PUBLIC kube certs live plans lua lint secrets doctor)
