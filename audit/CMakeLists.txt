projectgate_library(audit PUBLIC policy kube PRIVATE live https PkgConfig::prometheus)
projectgate_embed(audit audit_page audit/page.html)
