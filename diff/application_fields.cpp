#include "diff/application_fields.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "policy/model/kinds.h"

namespace projectgate::diff {
namespace {

constexpr std::string_view source_shape = R"({
  "repoURL": "", "path": "", "targetRevision": "", "chart": "", "ref": "", "tagPrefix": "",
  "directory": {
    "recurse": true, "include": "", "exclude": "", "disableExtensionFilter": true,
    "jsonnet": {"extVars": [{"name": "", "value": "", "code": true}], "tlas": [{"name": "", "value": "", "code": true}],
      "libs": [""]}},
  "helm": {
    "valueFiles": [""], "values": "", "valuesObject": {}, "releaseName": "", "version": "", "namespace": "",
    "parameters": [{"name": "", "value": "", "forceString": true}], "fileParameters": [{"name": "", "path": ""}],
    "kubeVersion": "", "apiVersions": [""], "passCredentials": true, "ignoreMissingValueFiles": true,
    "skipCrds": true, "skipTests": true, "skipSchemaValidation": true},
  "kustomize": {
    "namePrefix": "", "nameSuffix": "", "namespace": "", "version": "", "images": [""],
    "replicas": [{"name": "", "count": null}], "commonLabels": {"*": ""}, "commonAnnotations": {"*": ""},
    "patches": [{"path": "", "patch": "", "options": {"*": true}, "target": {
      "group": "", "version": "", "kind": "", "name": "", "namespace": "", "labelSelector": "",
      "annotationSelector": ""}}],
    "components": [""],
    "kubeVersion": "", "apiVersions": [""], "forceCommonLabels": true, "forceCommonAnnotations": true,
    "commonAnnotationsEnvsubst": true, "ignoreMissingComponents": true, "labelWithoutSelector": true,
    "labelIncludeTemplates": true},
  "plugin": {
    "name": "", "env": [{"name": "", "value": ""}],
    "parameters": [{"name": "", "string": "", "array": [""], "map": {"*": ""}}]}
})";

constexpr std::string_view identity_shape = R"({"metadata": {"name": "", "namespace": ""}, "spec": {"project": ""}})";
constexpr std::string_view spec_shape =
    R"({"source": {}, "sources": [{}], "destination": {"server": "", "name": "", "namespace": ""}})";

// As Go's encoding/json fills a struct that already has values: what `written` lacks stays, in a list's items too.
// A value of the wrong type is copied, for check_shape() to name.
void decode_over(Json& target, const Json& written, const Json& shape) {
  if (written.is_null()) return;
  if (written.type() != shape.type() || !shape.is_structured() || shape.empty()) {
    target = written;
    return;
  }
  if (target.type() != shape.type()) target = Json(shape.type());
  if (shape.is_array()) {
    target.get_ref<Json::array_t&>().resize(written.size());
    for (std::size_t i = 0; i < written.size(); ++i) decode_over(target[i], written[i], shape.front());
    return;
  }
  for (const auto& [key, value] : members_of(written)) {
    if (shape.contains("*")) target[key] = value;
    for (const auto& [field, field_shape] : members_of(shape)) {
      if (!value.is_null() && folded_key(field) == folded_key(key)) decode_over(target[field], value, field_shape);
    }
  }
}

Result<void> check_object_name(const std::string& name, std::string_view path) {
  const bool valid = !name.empty() && name.size() <= 253 && name.front() != '-' && name.front() != '.' &&
                     name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
  if (valid) return {};
  return fail("{}: {} is not a Kubernetes name; use lower-case letters, digits and '-'", path,
              json_quoted(shortened(name, 80)));
}

}  // namespace

Result<void> check_shape(const Json& value, const Json& shape, const std::string& path) {
  if (value.is_null() || shape.is_null()) return {};
  if (value.type() != shape.type()) {
    return fail("{}: expected {}, found {}{}", path, shape.type_name(), value.type_name(),
                shape.is_string() && value.is_primitive() ? "; put the value in quotes" : "");
  }
  if (!value.is_structured()) return {};
  for (const auto& member : value.items()) {
    if (value.is_array()) {
      TRY(check_shape(member.value(), shape.front(), fmt::format("{}[{}]", path, member.key())));
    } else {
      TRY(check_shape(member.value(), value_at(shape, {shape.contains("*") ? "*" : member.key()}),
                      fmt::format("{}{}{}", path, path.empty() ? "" : ".", member.key())));
    }
  }
  return {};
}

Result<Json> complete_application(const Json& object, const std::string& default_namespace) {
  if (!is_application(object)) return fail("expected kind Application, of apiVersion argoproj.io/v1alpha1");
  TRY(check_shape(object, TRY(parse_json(identity_shape)), ""));
  Json application = object;
  if (namespace_in(object).empty()) application["metadata"]["namespace"] = default_namespace;
  if (text_at(object, {"spec", "project"}).empty()) application["spec"]["project"] = "default";
  TRY(check_object_name(name_in(application), "metadata.name"));
  TRY(check_object_name(namespace_in(application), "metadata.namespace"));
  TRY(check_object_name(text_at(application, {"spec", "project"}), "spec.project"));
  return application;
}

Result<Json> complete_application_set(const Json& object, const std::string& default_namespace) {
  TRY(check_object_name(name_in(object), "metadata.name"));
  Json set = object;
  if (namespace_in(object).empty()) set["metadata"]["namespace"] = default_namespace;
  TRY(check_object_name(namespace_in(set), "metadata.namespace"));
  return set;
}

Result<std::map<std::string, Json>> applications_among(std::span<const Document> documents,
                                                       const std::string& default_namespace) {
  std::map<std::string, Json> applications;
  for (const Document& document : documents) {
    if (!is_application(document.value())) continue;
    const Json application = TRY(located_at(document.where, complete_application(document.value(), default_namespace)));
    if (!applications.emplace(qualified_name(application), application).second) {
      return fail_at(document.where, "a second Application named {}; keep one", qualified_name(application));
    }
  }
  return applications;
}

Application summary_of(const Json& application) {
  const Json& destination = value_at(application, {"spec", "destination"});
  Application summary;
  summary.name = name_in(application);
  summary.namespace_name = namespace_in(application);
  summary.project = text_at(application, {"spec", "project"});
  summary.cluster = {text_at(destination, {"server"}), text_at(destination, {"name"})};
  summary.destination_namespace = text_at(destination, {"namespace"});
  return summary;
}

std::string qualified_name(const Json& application) {
  return namespace_in(application) + "/" + name_in(application);
}

std::span<const Json> sources_of(const Json& application) {
  const auto sources = items_at(application, {"spec", "sources"});
  const Json& source = value_at(application, {"spec", "source"});
  return !sources.empty() || source.is_null() ? sources : std::span(&source, 1);
}

std::string source_path(const Json& application, std::size_t index) {
  return items_at(application, {"spec", "sources"}).empty() ? "spec.source" : fmt::format("spec.sources[{}]", index);
}

Result<void> check_source(const Json& source, const std::string& path) {
  return check_shape(source, TRY(parse_json(source_shape)), path);
}

std::string folded_key(std::string_view key) {
  using std::string_view_literals::operator""sv;
  std::string folded = lower_case(key);
  // The long s and the Kelvin sign.
  for (const auto& [letter, plain] : {std::pair("\u017f"sv, "s"), std::pair("\u212a"sv, "k")}) {
    for (auto at = folded.find(letter); at != std::string::npos; at = folded.find(letter, at)) {
      folded.replace(at, letter.size(), plain);
    }
  }
  return folded;
}

Result<Json> decode_source_over(Json source, const Json& written, const std::string& path) {
  decode_over(source, written, TRY(parse_json(source_shape)));
  TRY(check_source(source, path));
  return source;
}

Result<void> check_spec(const Json& application) {
  TRY(check_shape(value_at(application, {"spec"}), TRY(parse_json(spec_shape)), "spec"));
  if (!value_at(application, {"spec", "sourceHydrator"}).is_null()) {
    return fail("spec.sourceHydrator is not supported; preview its drySource as spec.source");
  }
  // The namespace is substituted into paths, and reaches plugins' shell scripts.
  if (const auto name = text_at(application, {"spec", "destination", "namespace"}); !name.empty()) {
    TRY(check_object_name(name, "spec.destination.namespace"));
  }
  const auto sources = sources_of(application);
  if (sources.empty()) return fail("spec has neither source nor sources");
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::string path = source_path(application, index);
    TRY(check_source(sources[index], path));
    if (text_at(sources[index], {"repoURL"}).empty()) return fail("{}.repoURL is missing", path);
  }
  return {};
}

}  // namespace projectgate::diff
