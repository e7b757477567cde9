#include "diff/access/allow_list.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/ranges.h"

namespace projectgate::diff {
namespace {

// Fields are named from `spec` down. Those of `source` also stand for each of `sources`.
constexpr std::string_view fields_for_get[] = {
    "destination.namespace",
    "source.targetRevision",
    "source.helm.ignoreMissingValueFiles",
    "source.helm.parameters",
    "source.helm.releaseName",
    "source.helm.skipCrds",
    "source.helm.values",
    "source.helm.valuesObject",
    "source.helm.version",
    "source.kustomize.commonAnnotations",
    "source.kustomize.commonAnnotationsEnvsubst",
    "source.kustomize.commonLabels",
    "source.kustomize.forceCommonAnnotations",
    "source.kustomize.forceCommonLabels",
    "source.kustomize.images",
    "source.kustomize.namePrefix",
    "source.kustomize.nameSuffix",
    "source.kustomize.namespace",
    "source.kustomize.replicas",
    "source.kustomize.version",
};

constexpr std::string_view fields_for_full[] = {
    "source.path",
    "source.directory.exclude",
    "source.directory.include",
    "source.directory.recurse",
    "source.helm.fileParameters",
    "source.helm.valueFiles",
    "source.plugin.env",
    "source.plugin.name",
    "source.plugin.parameters",
};

constexpr std::string_view field_groups[] = {"destination", "source.directory", "source.helm", "source.kustomize",
                                             "source.plugin"};

bool is_zero(const Json& value) {
  if (value.is_string()) return text_at(value, {}).empty();
  return value.is_null() || value == false || (value.is_array() && value.empty());
}

Json without_zero_fields(const Json& value) {
  if (!value.is_structured()) return value;
  Json kept = value.is_array() ? Json::array() : Json::object();
  for (const auto& member : value.items()) {
    if (value.is_array()) {
      kept.push_back(without_zero_fields(member.value()));
    } else if (!is_zero(member.value())) {
      kept[member.key()] = without_zero_fields(member.value());
    }
  }
  return kept;
}

class ChangeFilter {
 public:
  ChangeFilter(Access access, std::vector<std::string>& ignored) : access_(access), ignored_(ignored) {}

  // `prefix` is how the lists above name this object, and `path` is how a warning does.
  Json merge_members(const Json& live, const Json& proposed, const std::string& prefix, const std::string& path) {
    std::set<std::string> keys;
    for (const Json* side : {&live, &proposed}) {
      for (const auto& member : members_of(*side)) keys.insert(member.first);
    }
    Json merged = Json::object();
    for (const auto& key : keys) {
      // A key that is spelt like a path is an unknown field.
      const std::string field = !has_text(key, '.') ? prefix + key : "";
      Json value = merge(value_at(live, {key}), value_at(proposed, {key}), field, fmt::format("{}.{}", path, key));
      if (!value.is_null()) merged[key] = std::move(value);
    }
    return merged;
  }

 private:
  Json merge(const Json& live, const Json& proposed, const std::string& field, const std::string& path) {
    if (contains(fields_for_get, field) || (access_ == Access::full && contains(fields_for_full, field))) {
      return proposed;
    }
    if (field == "source" && live.is_object() && proposed.is_object()) {
      return merge_members(live, proposed, "source.", path);
    }
    if (field == "sources" && live.is_array() && proposed.is_array()) return merge_sources(live, proposed, path);
    if (contains(field_groups, field) && (proposed.is_object() || proposed.is_null())) {
      Json merged = merge_members(live, proposed, field + ".", path);
      // Even an empty `plugin` chooses the renderer, so a group must not appear or vanish as a side effect.
      return merged.empty() && !(live.is_object() && (proposed.is_object() || live.empty())) ? Json() : merged;
    }
    if (!same_when_stored(live, proposed)) ignored_.push_back(path);
    return live;
  }

  Json merge_sources(const Json& live, const Json& proposed, const std::string& path) {
    Json merged = live;
    for (std::size_t index = 0; index < std::max(live.size(), proposed.size()); ++index) {
      const std::string item_path = fmt::format("{}[{}]", path, index);
      if (index < live.size() && index < proposed.size()) {
        merged[index] = merge(live[index], proposed[index], "source", item_path);
      } else {
        ignored_.push_back(item_path);
      }
    }
    return merged;
  }

  Access access_;
  std::vector<std::string>& ignored_;
};

}  // namespace

std::string_view name_of(Access access) {
  if (access == Access::get) return "get";
  return access == Access::full ? "full" : "update";
}

bool same_when_stored(const Json& left, const Json& right) {
  const auto stored = [](const Json& value) {
    Json kept = without_zero_fields(value);
    return is_zero(kept) || kept.empty() ? Json() : kept;
  };
  return stored(left) == stored(right);
}

Json apply_allowed_changes(const Json& live, const Json& proposed, Access access, std::vector<std::string>& ignored) {
  if (access == Access::update) return proposed;
  for (const char* key : {"name", "namespace"}) {
    if (text_at(live, {"metadata", key}) != text_at(proposed, {"metadata", key})) {
      ignored.push_back(fmt::format("metadata.{}", key));
    }
  }
  Json merged = live;
  merged["spec"] =
      ChangeFilter(access, ignored).merge_members(value_at(live, {"spec"}), value_at(proposed, {"spec"}), "", "spec");
  return merged;
}

}  // namespace projectgate::diff
