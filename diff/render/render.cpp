#include "diff/render/render.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/fetch/git_checkout.h"
#include "diff/fetch/helm_repository.h"
#include "diff/render/plugin.h"
#include "diff/render/renderers.h"
#include "diff/render/source_settings.h"
#include "policy/applications/tracking_id.h"
#include "policy/model/kinds.h"
#include "policy/request.h"

namespace projectgate::diff {
namespace {

// Whoever chooses the revision may have written its .argocd-source.yaml, so the allow-list holds for that file too.
Json within_access(const RenderJob& job, const Json& source, std::size_t index) {
  const auto wrapped = [](const Json& value) { return Json{{"spec", {{"source", value}}}}; };
  std::vector<std::string> ignored;
  const Json allowed =
      apply_allowed_changes(wrapped(job.live->sources.at(index).value()), wrapped(source), job.access, ignored);
  for (const auto& path : ignored) {
    job.warnings.push_back(
        fmt::format("{}: the change to {} in .argocd-source.yaml needs update access, and was ignored",
                    source_path(job.application, index), path.substr(sizeof("spec.source"))));
  }
  return value_at(allowed, {"spec", "source"});
}

Result<std::vector<Document>> run_renderer(const RenderJob& job, const SourceJob& source, std::size_t index,
                                           Rendering& rendering) {
  const std::string type = TRY(explicit_type(source.source));
  if (const Json* plugin = type.empty() || type == "plugin" ? TRY(find_plugin(source)) : nullptr) {
    // A revision's own files can make a plugin discover it.
    if (job.access == Access::get && (!job.live->plugins.contains(index) || job.live->plugins.at(index) != plugin)) {
      return fail("the proposal would run plugin {}, which the live Application does not; that needs update access",
                  json_quoted(name_in(*plugin)));
    }
    rendering.plugins[index] = plugin;
    return render_plugin(source, *plugin, job.make_resolver);
  }
  if (type == "plugin") {
    const std::string name = text_at(source.source, {"plugin", "name"});
    return fail("no plugin {}; give its definition with --plugin",
                name.empty() ? "discovers this path" : "is named " + json_quoted(name));
  }
  const BuiltinRenderer renderer = builtin_renderer(type, source.folder);
  if (renderer == BuiltinRenderer::kustomize) return render_kustomize(source);
  if (renderer == BuiltinRenderer::helm) return render_helm(source);
  return render_directory(source);
}

Result<std::optional<Checkout>> check_out_ref(const RenderJob& job, const std::string& name, const Json& user,
                                              const Checkout& of_user) {
  for (const auto& source : items_at(job.application, {"spec", "sources"})) {
    if (name.empty() || text_at(source, {"ref"}) != name) continue;
    if (is_packaged_chart(source)) return fail("${} is a chart, but only a git source can have a ref", name);
    const Checkout checkout = TRY(check_out(job.workspace, job.reach, source));
    if (!is_packaged_chart(user) && checkout.revision != of_user.revision &&
        normalized_url(text_at(source, {"repoURL"})) == normalized_url(text_at(user, {"repoURL"}))) {
      return fail(
          "${} is another commit of the chart's own repository, which Argo CD refuses; give both sources one "
          "targetRevision",
          name);
    }
    return checkout;
  }
  return std::nullopt;
}

// Argo CD fails on any other value in a map that it adds to. In the others the sync does, though a null passes there.
Result<void> check_string_map(const Document& manifest, const char* key, bool is_added_to) {
  const Json& map = value_at(manifest.value(), {"metadata", key});
  if (!map.is_null() && !map.is_object()) return fail_at(manifest.where, "metadata.{} is not a map", key);
  for (const auto& [name, value] : members_of(map)) {
    if (value.is_string() || (value.is_null() && !is_added_to)) continue;
    return fail_at(manifest.where, "{} {}: metadata.{}[{}] must be a string, not {}; put the value in quotes",
                   kind_in(manifest.value()), name_in(manifest.value()), key, json_quoted(name), value.type_name());
  }
  return {};
}

Result<Document> with_tracking_id(const RenderJob& job, const Document& manifest) {
  Json object = manifest.value();
  const std::string kind = kind_in(object);
  const std::string api_version = api_version_in(object);
  if (kind.empty() || api_version.empty()) {
    return fail_at(manifest.where, "not a Kubernetes object: it needs apiVersion and kind");
  }
  Json& metadata = object["metadata"];
  if (!metadata.is_null() && !metadata.is_object()) return fail_at(manifest.where, "metadata is not a map");
  const bool is_tracked = !is_crd(object);
  TRY(check_string_map(manifest, "annotations", is_tracked && job.settings.tracking != TrackingMethod::label));
  TRY(check_string_map(manifest, "labels", is_tracked && job.settings.tracking != TrackingMethod::annotation));
  if (!is_tracked) return manifest;
  const std::string instance = instance_of(job.application, job.argocd_namespace);
  if (job.settings.tracking != TrackingMethod::annotation) {
    metadata["labels"][job.settings.instance_label] = instance.substr(0, 63);
  }
  if (job.settings.tracking != TrackingMethod::label) {
    std::string namespace_name = text_at(metadata, {"namespace"});
    if (namespace_name.empty()) namespace_name = summary_of(job.application).destination_namespace;
    metadata["annotations"][std::string(tracking_id_annotation)] = format_tracking_id(
        {instance, std::string(group_of(api_version)), kind, namespace_name, text_at(metadata, {"name"})});
    if (job.settings.installation_id.empty()) {
      metadata["annotations"].erase(std::string(installation_id_annotation));
    } else {
      metadata["annotations"][std::string(installation_id_annotation)] = job.settings.installation_id;
    }
  }
  return make_document(std::move(object), manifest.where);
}

bool is_unnamed(const Json& object) {
  const auto lacks = [&](std::string_view key) {
    return same_when_stored(value_at(object, {"metadata", key}), Json());
  };
  return lacks("name") && lacks("generateName");
}

// Plugins, kustomize and `helm dependency build` write to the checkout.
bool may_write(const RenderJob& job, const Json& source, const fs::path& folder) {
  const std::string type = explicit_type(source).value_or("plugin");
  if (type == "plugin" || (type.empty() && may_be_discovered(job.workspace.options().plugins, folder))) return true;
  const BuiltinRenderer renderer = builtin_renderer(type, folder);
  if (renderer != BuiltinRenderer::helm) return renderer == BuiltinRenderer::kustomize;
  const auto dependencies = declared_repositories(folder);
  return !dependencies || !dependencies->empty();
}

Result<void> render_source(const RenderJob& job, std::size_t index, Rendering& rendering) {
  const Json& written = sources_of(job.application)[index];
  const bool is_chart = is_packaged_chart(written);
  const std::string path = is_chart ? "" : text_at(written, {"path"});
  Checkout checkout = TRY((is_chart ? pull_chart : check_out)(job.workspace, job.reach, written));
  fs::path folder = TRY(resolve_inside(checkout.root, checkout.root, path.empty() ? "." : path));
  if (!fs::is_directory(folder)) {
    return fail("there is no folder {} at {}{}", json_quoted(path), checkout.revision,
                job.reach.change != nullptr ? "; if the branch is behind its base, give the merge commit" : "");
  }

  const std::string instance = instance_of(job.application, job.argocd_namespace);
  Json source = TRY(with_overrides(written, instance, folder));
  const bool limited = job.access != Access::update;
  if (limited) source = within_access(job, source, index);
  const Variables variables = build_variables(job.application, instance, source, checkout.revision);
  rendering.sources.push_back(make_document(source, {}));
  rendering.variables.push_back(variables);
  rendering.jsonnet.emplace_back();
  if (is_only_a_ref(job.application, written)) return {};
  if (may_write(job, source, folder)) {
    const fs::path inside = folder.lexically_relative(checkout.root);
    checkout = job.workspace.writable(checkout);
    folder = TRY(resolve_inside(checkout.root, checkout.root, inside));
  }

  const SourceJob source_job = {job.workspace,
                                job.reach,
                                source,
                                checkout,
                                folder,
                                summary_of(job.application).name,
                                variables,
                                job.access == Access::get ? job.live->variables.at(index) : variables,
                                [&](const std::string& name) { return check_out_ref(job, name, written, checkout); },
                                job.warnings,
                                rendering.jsonnet.back(),
                                job.access == Access::get ? &job.live->jsonnet.at(index) : nullptr};
  for (const auto& manifest : TRY(run_renderer(job, source_job, index, rendering))) {
    Document tracked = TRY(with_tracking_id(job, manifest));
    if (is_unnamed(manifest.value())) {
      rendering.unnamed.push_back(
          fmt::format("{}: a {} has no metadata.name, so the sync will fail; name it, or leave it out",
                      describe(manifest.where), kind_in(manifest.value())));
    } else {
      rendering.manifests.push_back(std::move(tracked));
    }
  }
  return {};
}

}  // namespace

Result<Rendering> render(const RenderJob& job) {
  Rendering rendering;
  for (std::size_t index = 0; index < sources_of(job.application).size(); ++index) {
    Result<void> rendered;
    try {
      rendered = render_source(job, index, rendering);
    } catch (const fs::filesystem_error& error) {
      rendered = fail("{}", error.what());
    }
    if (!rendered) return fail("{}: {}", source_path(job.application, index), describe(rendered.error()));
  }
  return rendering;
}

}  // namespace projectgate::diff
