projectgate_library(https PUBLIC base OpenSSL::Crypto PRIVATE PkgConfig::httplib OpenSSL::SSL)
