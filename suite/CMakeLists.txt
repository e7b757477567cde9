projectgate_library(suite PUBLIC policy)
