projectgate_library(secrets PUBLIC live)
