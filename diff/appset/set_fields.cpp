#include "diff/appset/set_fields.h"

#include <nlohmann/json.hpp>

#include <array>

#include "base/text.h"
#include "diff/application_fields.h"

namespace projectgate::diff {
namespace {

constexpr std::array<std::string_view, 9> known_generators = {
    "list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin"};

constexpr std::string_view set_shape = R"({
  "metadata": {"name": "", "namespace": ""},
  "spec": {"goTemplate": true, "goTemplateOptions": [""], "generators": [{}], "template": {}, "templatePatch": "",
           "syncPolicy": {"preserveResourcesOnDeletion": true}}
})";
constexpr std::string_view entry_shape = R"({
  "list": {"elements": [{}], "elementsYaml": ""},
  "clusters": {"values": {"*": ""}, "flatList": true},
  "git": {"repoURL": "", "revision": "", "pathParamPrefix": "", "values": {"*": ""},
          "directories": [{"path": "", "exclude": true}], "files": [{"path": "", "exclude": true}]},
  "matrix": {"generators": [{}]}, "merge": {"generators": [{}], "mergeKeys": [""]},
  "scmProvider": {}, "clusterDecisionResource": {}, "pullRequest": {}, "plugin": {}
})";
constexpr std::string_view label_selector_shape =
    R"({"matchLabels": {"*": ""}, "matchExpressions": [{"key": "", "operator": "", "values": [""]}]})";
constexpr std::string_view generated_shape = R"({
  "metadata": {"name": "", "labels": {"*": ""}, "annotations": {"*": ""}, "finalizers": [""]},
  "spec": {"project": "", "ignoreDifferences": [{}], "info": [{"name": "", "value": ""}], "revisionHistoryLimit": null,
           "syncPolicy": {"automated": {"prune": true, "selfHeal": true, "allowEmpty": true, "enabled": true},
                          "syncOptions": [""], "retry": {}}}
})";

Result<void> check_template_shape(const Json& value, const std::string& path) {
  static const Json shape = parse_json(generated_shape).value();
  return check_shape(value, shape, path);
}

Result<void> check_generator(const Json& generator, const std::string& kind, const std::string& path) {
  const std::size_t children = items_at(generator, {"generators"}).size();
  if (kind == "matrix" && children != 2) return fail("{}.generators: a matrix takes exactly two", path);
  if (kind == "merge" && children < 2) return fail("{}.generators: a merge takes two or more", path);
  if (kind == "merge" && items_at(generator, {"mergeKeys"}).empty()) return fail("{}.mergeKeys is missing", path);
  if (kind == "git" && text_at(generator, {"repoURL"}).empty()) return fail("{}.repoURL is missing", path);
  if (kind == "git" && items_at(generator, {"directories"}).empty() && items_at(generator, {"files"}).empty()) {
    return fail("{} has neither directories nor files", path);
  }
  return check_template_shape(value_at(generator, {"template"}), path + ".template");
}

Result<void> check_entries(const Json& parent, const std::string& parent_path, int depth) {
  static const Json shape = parse_json(entry_shape).value();
  static const Json selector = parse_json(label_selector_shape).value();
  std::size_t index = 0;
  for (const Json& entry : items_at(parent, {"generators"})) {
    const std::string path = fmt::format("{}.generators[{}]", parent_path, index++);
    TRY(check_shape(entry, shape, path));
    TRY(check_shape(value_at(entry, {"selector"}), selector, path + ".selector"));
    TRY(check_shape(value_at(entry, {"clusters", "selector"}), selector, path + ".clusters.selector"));
    const auto kinds = generator_kinds(entry);
    if (kinds.empty()) return fail("{} names no generator; use one of {}", path, join(known_generators, ", "));
    if (kinds.size() > 1 && depth > 0) return fail("{} names several generators; give each its own item", path);
    for (const auto& kind : kinds) {
      const std::string generator_path = fmt::format("{}.{}", path, kind);
      if (is_combining(kind) && depth == 2) return fail("{}: matrix and merge nest only two deep", generator_path);
      TRY(check_generator(entry[kind], kind, generator_path));
      if (is_combining(kind)) TRY(check_entries(entry[kind], generator_path, depth + 1));
    }
  }
  return {};
}

}  // namespace

Result<void> check_application_set(const Json& application_set) {
  TRY(check_shape(application_set, TRY(parse_json(set_shape)), ""));
  const Json& spec = value_at(application_set, {"spec"});
  for (const char* field : {"generators", "template"}) {
    if (value_at(spec, {field}).is_null()) return fail("spec.{} is missing", field);
  }
  TRY(check_template_shape(spec["template"], "spec.template"));
  return check_entries(spec, "spec", 0);
}

Result<void> check_generated(const Json& application) {
  return check_template_shape(application, "");
}

std::vector<std::string> generator_kinds(const Json& entry) {
  std::vector<std::string> kinds;
  for (const auto kind : known_generators) {
    if (value_at(entry, {kind}).is_object()) kinds.emplace_back(kind);
  }
  return kinds;
}

bool is_combining(std::string_view kind) {
  return kind == "matrix" || kind == "merge";
}

bool needs_argocd(std::string_view kind) {
  return !is_combining(kind) && kind != "list" && kind != "clusters" && kind != "git";
}

void for_each_generator(Json& entry, const std::function<void(const std::string& kind, Json& generator)>& visit) {
  for (const auto& kind : generator_kinds(entry)) {
    if (!is_combining(kind)) {
      visit(kind, entry[kind]);
    } else if (!items_at(entry, {kind, "generators"}).empty()) {
      for (Json& child : entry[kind]["generators"]) for_each_generator(child, visit);
    }
  }
}

}  // namespace projectgate::diff
