#include "diff/appset/template_patch.h"

#include <nlohmann/json.hpp>

#include "base/json/document.h"
#include "base/ranges.h"
#include "diff/appset/set_fields.h"

namespace projectgate::diff {
namespace {

Result<void> merge_template_patch(Json& target, const Json& patch, bool in_helm_values) {
  if (const auto directive = patch.find("$patch"); directive != patch.end()) {
    if (*directive != "replace" && *directive != "delete") return fail("$patch must be replace or delete");
    target = *directive == "replace" ? patch : Json::object();
    target.erase("$patch");
    return {};
  }
  for (const auto& [key, value] : members_of(patch)) {
    if (key == "$retainKeys" || key.starts_with("$setElementOrder") || key.starts_with("$deleteFromPrimitiveList")) {
      return fail("of the directives of a strategic merge patch, only $patch is supported");
    }
    const Json& old = value_at(target, {key});
    if (in_helm_values && value.is_structured() && old.type() == value.type()) {
      return fail(
          "Argo CD cannot patch a map or a list that the template's valuesObject has too; keep it in one of them");
    }
    if (value.is_null() || (!old.is_object() && value.contains("$patch"))) {
      target.erase(key);
    } else if (value.is_object()) {
      if (!old.is_object()) target[key] = Json::object();
      TRY(merge_template_patch(target[key], value, key == "valuesObject"));
    } else {
      target[key] = value;
    }
  }
  return {};
}

}  // namespace

Result<void> apply_template_patch(Json& application, const std::string& patch) {
  // The text holds parameters, so the parser's message is not shown.
  const auto documents = parse_documents(patch, "templatePatch", {.expand_lists = false});
  if (!documents) return fail("line {} of the filled patch is not valid YAML or JSON", documents.error().where.line);
  if (documents->empty()) return {};
  const Json& changes = documents->front().value();
  if (!changes.is_object()) return fail("the filled patch must be a map");
  if (!check_generated(changes)) {
    return fail("the filled patch gives a field of metadata or syncPolicy the wrong type; check its quotes");
  }

  const std::string project = text_at(application, {"spec", "project"});
  // The one list of an Application that is merged and not replaced.
  auto finalizers = texts_at(changes, {"metadata", "finalizers"});
  for (auto& finalizer : texts_at(application, {"metadata", "finalizers"})) {
    if (!contains(finalizers, finalizer)) finalizers.push_back(std::move(finalizer));
  }
  TRY(merge_template_patch(application, changes, false));
  if (value_at(application, {"metadata", "finalizers"}).is_array()) application["metadata"]["finalizers"] = finalizers;
  application["spec"]["project"] = project;
  return {};
}

}  // namespace projectgate::diff
