projectgate_library(https PUBLIC base PRIVATE PkgConfig::httplib OpenSSL::SSL)
