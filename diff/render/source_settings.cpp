#include "diff/render/source_settings.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "diff/access/allow_list.h"
#include "diff/application_fields.h"
#include "diff/fetch/helm_repository.h"
#include "diff/render/kustomization.h"
#include "policy/applications/tracking_id.h"

namespace projectgate::diff {
namespace {

constexpr const char* source_types[] = {"helm", "kustomize", "directory", "plugin"};

}  // namespace

std::string instance_of(const Json& application, const std::string& argocd_namespace) {
  return instance_name(namespace_in(application), name_in(application), argocd_namespace);
}

Variables build_variables(const Json& application, const std::string& instance, const Json& source,
                          const std::string& revision) {
  const Application app = summary_of(application);
  return {{"ARGOCD_APP_NAME", instance},
          {"ARGOCD_APP_NAMESPACE", app.destination_namespace},
          {"ARGOCD_APP_PROJECT_NAME", app.project},
          {"ARGOCD_APP_REVISION", revision},
          {"ARGOCD_APP_REVISION_SHORT", revision.substr(0, 7)},
          {"ARGOCD_APP_REVISION_SHORT_8", revision.substr(0, 8)},
          {"ARGOCD_APP_SOURCE_REPO_URL", split_user_info(text_at(source, {"repoURL"})).url},
          {"ARGOCD_APP_SOURCE_PATH", text_at(source, {"path"})},
          {"ARGOCD_APP_SOURCE_TARGET_REVISION", text_at(source, {"targetRevision"})}};
}

Result<Json> with_overrides(const Json& source, const std::string& instance, const fs::path& folder) {
  Json merged = source;
  for (const auto& name : {std::string(".argocd-source.yaml"), ".argocd-source-" + instance + ".yaml"}) {
    if (!fs::is_regular_file(folder / name)) continue;
    const Json patch = TRY(parse_yaml(TRY(read_file(folder / name)), name));
    if (patch.is_null()) continue;
    // Argo CD patches the source as JSON, where letter case counts, and then decodes the result over the source.
    Json patched = merged;
    patched.merge_patch(patch);
    const Json decoded = TRY(decode_source_over(merged, patched, name));
    for (const char* key : source_types) {
      if (decoded.contains(key)) merged[key] = decoded.at(key);
    }
  }
  return merged;
}

Result<std::string> explicit_type(const Json& source) {
  std::vector<std::string> types;
  for (const std::string type : source_types) {
    const Json& settings = value_at(source, {type});
    if (type == "plugin" ? !settings.is_null() : !same_when_stored(settings, Json())) types.push_back(type);
  }
  if (types.size() > 1) return fail("it has settings for {}; a source can be of one type only", join(types, " and "));
  return types.empty() ? "" : types.front();
}

BuiltinRenderer builtin_renderer(const std::string& explicit_type, const fs::path& folder) {
  const bool detects = explicit_type.empty();
  if (explicit_type == "kustomize" || (detects && find_kustomization(folder))) return BuiltinRenderer::kustomize;
  if (explicit_type == "helm" || (detects && fs::exists(folder / "Chart.yaml"))) return BuiltinRenderer::helm;
  return BuiltinRenderer::directory;
}

bool is_only_a_ref(const Json& application, const Json& source) {
  return !is_packaged_chart(source) && text_at(source, {"path"}).empty() && !text_at(source, {"ref"}).empty() &&
         !items_at(application, {"spec", "sources"}).empty();
}

}  // namespace projectgate::diff
