#include "diff/access/allow_list.h"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace allow_list_test {
using namespace projectgate;
using namespace projectgate::diff;

struct Field {
  std::string path;
  Access needs;
};

// clang-format off
const std::vector<Field> source_fields = {
    {"targetRevision", Access::get},
    {"helm.parameters", Access::get}, {"helm.releaseName", Access::get}, {"helm.ignoreMissingValueFiles", Access::get},
    {"helm.values", Access::get}, {"helm.valuesObject", Access::get}, {"helm.skipCrds", Access::get},
    {"helm.version", Access::get},
    {"kustomize.version", Access::get}, {"kustomize.namePrefix", Access::get}, {"kustomize.nameSuffix", Access::get},
    {"kustomize.commonLabels", Access::get}, {"kustomize.forceCommonLabels", Access::get},
    {"kustomize.commonAnnotations", Access::get}, {"kustomize.commonAnnotationsEnvsubst", Access::get},
    {"kustomize.forceCommonAnnotations", Access::get}, {"kustomize.images", Access::get},
    {"kustomize.namespace", Access::get}, {"kustomize.replicas", Access::get},

    {"path", Access::full}, {"helm.fileParameters", Access::full}, {"helm.valueFiles", Access::full},
    {"directory.recurse", Access::full}, {"directory.exclude", Access::full}, {"directory.include", Access::full},
    {"plugin.name", Access::full}, {"plugin.env", Access::full}, {"plugin.parameters", Access::full},

    {"repoURL", Access::update}, {"chart", Access::update}, {"ref", Access::update},
    {"helm.passCredentials", Access::update}, {"directory.jsonnet", Access::update},
    {"kustomize.patches", Access::update}, {"kustomize.components", Access::update}, {"plugin.envFrom", Access::update},
    {"unknown", Access::update}, {"helm.unknown", Access::update}, {"helm.ValueFiles", Access::update},
};
const std::vector<Field> spec_fields = {
    {"destination.namespace", Access::get},
    {"project", Access::update}, {"destination.server", Access::update}, {"destination.name", Access::update},
    {"syncPolicy", Access::update}, {"ignoreDifferences", Access::update}, {"revisionHistoryLimit", Access::update},
    {"info", Access::update}, {"unknown", Access::update},
};
// clang-format on

// `application` with `value` at a path such as "spec.sources[1].path". A null value leaves the field out.
Json with(Json application, std::string path, const Json& value) {
  std::erase(path, ']');
  std::replace_if(
      path.begin(), path.end(), [](char character) { return character == '.' || character == '['; }, '/');
  if (!value.is_null()) application[Json::json_pointer("/" + path)] = value;
  return application;
}

const Json single = Json::parse(R"({"spec": {"source": {"name": "only"}}})");
const Json multiple = Json::parse(R"({"spec": {"sources": [{"name": "first"}, {"name": "second"}]}})");

void check_field(const Json& application, const std::string& path, Access needs) {
  const std::pair<Json, Json> set_changed_and_removed[] = {{nullptr, "new"}, {"old", "new"}, {"old", nullptr}};
  for (const Access access : {Access::get, Access::full, Access::update}) {
    for (const auto& values : set_changed_and_removed) {
      const Json live = with(application, path, values.first);
      const Json proposed = with(application, path, values.second);
      INFO(fmt::format("{} with {}, from {} to {}", path, name_of(access), to_text(live), to_text(proposed)));
      std::vector<std::string> ignored;
      const Json result = apply_allowed_changes(live, proposed, access, ignored);
      CHECK(to_text(result) == to_text(access >= needs ? proposed : live));
      CHECK(ignored == std::vector(access >= needs ? 0 : 1, path));
    }
  }
}

TEST_CASE("each field applies from its own level of access, and is named as ignored below it") {
  for (const auto& [path, needs] : source_fields) {
    check_field(single, "spec.source." + path, needs);
    check_field(multiple, "spec.sources[0]." + path, needs);
    check_field(multiple, "spec.sources[1]." + path, needs);
  }
  for (const auto& [path, needs] : spec_fields) {
    check_field(single, "spec." + path, needs);
    check_field(multiple, "spec." + path, needs);
  }
}

TEST_CASE("a change of shape is ignored, and a spelt-out default is no change") {
  struct Case {
    Json live;
    Json proposed;
    std::vector<std::string> ignored;
  };
  const Json three = with(multiple, "spec.sources[2].path", "secrets");
  Json dotted = single;
  dotted["spec"]["source"]["helm.values"] = "a: b";
  const Case cases[] = {
      {multiple, three, {"spec.sources[2]"}},
      {three, multiple, {"spec.sources[2]"}},
      {single, multiple, {"spec.source", "spec.sources"}},
      {single, dotted, {"spec.source.helm.values"}},
      {single, with(single, "spec.source.helm", "text"), {"spec.source.helm"}},
      {single, with(single, "metadata.namespace", "other"), {"metadata.namespace"}},
      {single, with(single, "spec.syncPolicy.automated", Json::object()), {"spec.syncPolicy"}},
      {single, with(single, "spec.revisionHistoryLimit", 0), {"spec.revisionHistoryLimit"}},
      {single, with(single, "spec.source.plugin", Json::object()), {}},
      {single, with(single, "spec.source.helm.passCredentials", false), {}},
      {single, with(single, "spec.syncPolicy.syncOptions", Json::array()), {}},
  };
  for (const auto& example : cases) {
    INFO(to_text(example.proposed));
    std::vector<std::string> ignored;
    CHECK(to_text(apply_allowed_changes(example.live, example.proposed, Access::full, ignored)) ==
          to_text(example.live));
    CHECK(ignored == example.ignored);
  }
}

}  // namespace allow_list_test
