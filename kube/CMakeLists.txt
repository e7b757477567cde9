projectgate_library(kube PUBLIC base OpenSSL::Crypto PRIVATE PkgConfig::httplib OpenSSL::SSL)
