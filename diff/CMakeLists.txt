projectgate_library(diff PUBLIC policy kube https live secrets)
projectgate_embed(diff appset_chart diff/appset/chart/*)
