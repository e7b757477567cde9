#include "policy/offline/manifest.h"

#include <nlohmann/json.hpp>

namespace projectgate {
namespace {

Result<void> expect_kubernetes_object(const Json& manifest) {
  if (!manifest.is_object()) return fail("not a Kubernetes object: it is no mapping");
  for (const std::string_view key : {"apiVersion", "kind"}) {
    if (text_at(manifest, {key}).empty()) return fail("not a Kubernetes object: {} is missing or no string", key);
  }
  if (text_at(manifest, {"apiVersion"}).starts_with("kustomize.config.k8s.io/")) {
    return fail("this is input for kustomize; give the output of `kustomize build` instead");
  }
  for (const std::string_view key : {"name", "generateName", "namespace"}) {
    const Json& value = value_at(manifest, {"metadata", key});
    if (!value.is_null() && !value.is_string()) {
      return fail("metadata.{} is read as a {}, and must be a string; quote it", key, value.type_name());
    }
  }
  if (text_at(manifest, {"metadata", "name"}).empty() && text_at(manifest, {"metadata", "generateName"}).empty()) {
    return fail("metadata.name is missing; name the {}", text_at(manifest, {"kind"}));
  }
  return {};
}

// Admission sees an object that has its namespace, and the name that was generated for it.
Result<JsonView> view_in_namespace(const Json& manifest, const std::string& namespace_name) {
  const bool named = !text_at(manifest, {"metadata", "name"}).empty();
  if (named && text_at(manifest, {"metadata", "namespace"}) == namespace_name) return JsonView::from(manifest);
  Json placed = manifest;
  if (!named) placed["metadata"]["name"] = text_at(manifest, {"metadata", "generateName"}) + "xxxxx";
  if (namespace_name.empty()) {
    placed["metadata"].erase("namespace");
  } else {
    placed["metadata"]["namespace"] = namespace_name;
  }
  return JsonView::from(placed);
}

}  // namespace

Result<Request> request_for_manifest(Operation operation, const Json& manifest, const Json* old_manifest,
                                     const Scopes& scopes, const std::string& default_namespace) {
  TRY(expect_kubernetes_object(manifest));
  const std::string api_version = text_at(manifest, {"apiVersion"});
  Request request{.operation = operation,
                  .group = std::string(group_of(api_version)),
                  .version = api_version.substr(api_version.find('/') + 1),
                  .kind = text_at(manifest, {"kind"}),
                  .name = text_at(manifest, {"metadata", "name"}),
                  .user = "system:serviceaccount:argocd:argocd-application-controller",
                  .groups = {"system:serviceaccounts", "system:serviceaccounts:argocd", "system:authenticated"}};
  if (scopes.is_namespaced(request.group, request.kind).value_or(true)) {
    request.namespace_name = text_at(manifest, {"metadata", "namespace"});
    if (request.namespace_name.empty()) request.namespace_name = default_namespace;
    if (request.namespace_name.empty()) request.namespace_name = "default";
  }

  const JsonView object = TRY(view_in_namespace(manifest, request.namespace_name));
  if (operation != Operation::remove) request.object = object;
  if (operation == Operation::update && old_manifest != nullptr) {
    TRY(expect_kubernetes_object(*old_manifest));
    request.old_object = TRY(view_in_namespace(*old_manifest, request.namespace_name));
  } else if (operation != Operation::create) {
    request.old_object = object;
  }
  return request;
}

}  // namespace projectgate
