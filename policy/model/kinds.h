#pragma once

#include "base/json/json.h"
#include "policy/request.h"

// Tells apart the kinds of document that a snapshot is made of.
namespace projectgate {

inline bool is_of_kind(const Json& object, std::string_view group, std::string_view kind) {
  return kind_in(object) == kind && group_of(api_version_in(object)) == group;
}
inline bool is_app_project(const Json& object) {
  return is_of_kind(object, "argoproj.io", "AppProject");
}
inline bool is_application(const Json& object) {
  return is_of_kind(object, "argoproj.io", "Application");
}
inline bool is_project_policy(const Json& object) {
  return is_of_kind(object, "projectgate.dev", "ProjectPolicy");
}
inline bool is_crd(const Json& object) {
  return is_of_kind(object, "apiextensions.k8s.io", "CustomResourceDefinition");
}
inline bool is_argocd_cm(const Json& object) {
  return kind_in(object) == "ConfigMap" && name_in(object) == "argocd-cm";
}

}  // namespace projectgate
