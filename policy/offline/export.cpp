#include "policy/offline/export.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/ranges.h"
#include "policy/model/glob.h"
#include "policy/model/kinds.h"

namespace projectgate {
namespace {

void set_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json stock_entry(const Entry& entry, ListKind list) {
  Json json = {{"group", entry.group}, {"kind", entry.kind}};
  if (is_cluster_list(list)) set_unless_empty(json, "name", entry.name);
  return json;
}

Json full_entry(const Entry& entry) {
  Json json = {{"group", entry.group}, {"kind", entry.kind}};
  set_unless_empty(json, "name", entry.name);
  set_unless_empty(json, "namespace", entry.namespace_name);
  if (entry.mode) json["mode"] = name_of(*entry.mode);
  if (!entry.preflight) json["preflight"] = false;
  if (entry.operations != Entry{}.operations) {
    Json& operations = json["operations"] = Json::array();
    for (const Operation operation : entry.operations) operations.push_back(name_of(operation));
  }
  for (const Validation& validation : entry.validations) {
    Json rule = {{"jq", validation.jq}};
    set_unless_empty(rule, "name", validation.name);
    set_unless_empty(rule, "message", validation.message);
    set_unless_empty(rule, "messageJq", validation.message_jq);
    json["validation"].push_back(std::move(rule));
  }
  return json;
}

// Argo CD would read a conditional blacklist entry as a blanket one, so only a whitelist keeps such entries.
Json stock_list(std::span<const Entry> entries, ListKind list) {
  Json json = Json::array();
  for (const Entry& entry : entries) {
    if (entry.extended && is_blacklist(list)) continue;
    Json stock = stock_entry(entry, list);
    if (!contains(json, stock)) json.push_back(std::move(stock));
  }
  return json;
}

// What the policy must hold of a list, or null. A whitelist moves whole, as any of its entries may be the one to allow.
Json narrowing_list(const std::vector<Entry>& entries, ListKind list) {
  // argocd-server rewrites `[]`, which denies all, as an absent list, which here allows all.
  if (list == ListKind::namespace_whitelist && entries.empty()) return Json::array();
  if (std::ranges::none_of(entries, &Entry::extended)) return nullptr;
  Json json = Json::array();
  for (const Entry& entry : entries) {
    // Argo CD takes a malformed glob to match nothing, but a policy refuses one.
    if (!name_glob_is_valid(entry.group) || !name_glob_is_valid(entry.kind) || !name_glob_is_valid(entry.name))
      continue;
    if (entry.extended || is_whitelist(list)) json.push_back(full_entry(entry));
  }
  return json;
}

Json stock_project(const Document& source, const Project& project) {
  Json json = source.value();
  for (const ListKind list : all_list_kinds) {
    if (std::ranges::none_of(project.lists.entries(list), &Entry::extended)) continue;
    const std::string key(name_of(list));
    json["spec"][key] = stock_list(project.lists.entries(list), list);
    if (json["spec"][key].empty()) json["spec"].erase(key);
  }
  if (value_at(json, {"metadata", "annotations"}).is_object()) {
    Json& annotations = json["metadata"]["annotations"];
    // With the rules gone, this one would make the project deny every write.
    annotations.erase(std::string(inline_rules_annotation));
    if (annotations.empty()) json["metadata"].erase("annotations");
  }
  return json;
}

Result<void> check_global_projects(const Project& project, const ProjectIndex& index, const Settings& settings) {
  for (const GlobalProject& global : settings.global_projects) {
    if (selects(global.selector, project.labels) && index.find(global.name) == nullptr) {
      return fail_at(project.where, "AppProject {} inherits the lists of the global project {}; add its file with -p",
                     project.name, global.name);
    }
  }
  return {};
}

struct ExportedProject {
  Json project;                // it lets through all that the rules may allow
  std::optional<Json> policy;  // if anything is left to narrow
};

Result<ExportedProject> export_project(const Document& source, const ProjectIndex& index, const Settings& settings) {
  const Project project = read_project(source);
  const GovernedProject* governed = index.find(project.name);
  if (governed == nullptr) return fail_at(source.where, "AppProject {} could not be loaded", project.name);
  TRY(check_global_projects(project, index, settings));

  // These lists include those of global projects, whose own policies cover only themselves.
  Json spec = Json::object();
  for (const ListKind list : all_list_kinds) {
    const EntryList& entries = governed->project.lists[list];
    if (!entries) continue;
    Json narrowing = narrowing_list(*entries, list);
    if (!narrowing.is_null()) spec[std::string(name_of(list))] = std::move(narrowing);
  }

  ExportedProject exported{stock_project(source, project)};
  if (spec.empty()) return exported;
  spec["projects"] = Json::array({project.name});
  Json policy = {{"apiVersion", "projectgate.dev/v1alpha1"}, {"kind", "ProjectPolicy"}, {"spec", std::move(spec)}};
  // The suffix keeps `kubectl apply` from replacing a written policy, which usually has its project's name.
  policy["metadata"]["name"] = project.name + "-inline";
  set_unless_empty(policy["metadata"], "namespace", project.namespace_name);
  exported.policy = std::move(policy);
  return exported;
}

}  // namespace

Result<Export> export_projects(std::span<const Document> documents, const Snapshot& snapshot) {
  std::map<std::string, std::string> policies;
  // A written policy that equals the generated one is an earlier export.
  const auto add_policy = [&](const Json& policy, const Location& where) -> Result<void> {
    const std::string name = name_in(policy);
    const std::string text = to_yaml(policy);
    if (policies.emplace(name, text).first->second == text) return {};
    return fail_at(where,
                   "inline rules go into a ProjectPolicy named {}, but the files hold another of that name; rename it",
                   name);
  };
  std::vector<std::string> projects;
  for (const Document& document : documents) {
    if (is_project_policy(document.value())) TRY(add_policy(document.value(), document.where));
    if (!is_app_project(document.value())) continue;
    const ExportedProject split = TRY(export_project(document, *snapshot.projects, snapshot.settings));
    if (split.policy) TRY(add_policy(*split.policy, document.where));
    projects.push_back(to_yaml(split.project));
  }

  Export exported;
  for (const auto& [name, text] : policies) exported.documents.push_back(text);
  std::ranges::move(projects, std::back_inserter(exported.documents));
  // Membership of a global project goes by labels, which a ProjectPolicy cannot follow.
  for (const GlobalProject& global : snapshot.settings.global_projects) {
    const GovernedProject* governed = snapshot.projects->find(global.name);
    if (governed == nullptr || !has_inline_rules(governed->project)) continue;
    exported.warnings.push_back(
        fmt::format("the rules of the global project {} are copied to the members in these files only; export again "
                    "whenever a project joins it",
                    global.name));
  }
  return exported;
}

std::vector<Error> inline_rule_warnings(const Project& project) {
  std::vector<Error> warnings;
  bool explained = project.inline_rules_required;
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : project.lists.entries(list)) {
      if (!entry.extended || !entry.field.starts_with("spec.")) continue;
      if (is_blacklist(list)) {
        warnings.push_back({fmt::format("{}: Argo CD reads this entry without its conditions, and denies every {}; "
                                        "move it to a ProjectPolicy, as `projectgate export` does",
                                        entry.field, entry.kind),
                            entry.where});
      } else if (!std::exchange(explained, true)) {
        warnings.push_back(
            {fmt::format(
                 "{}: a stock Argo CD refuses or drops the inline rules of the AppProject {}; move them to a "
                 "ProjectPolicy with `projectgate export`, or patch its CRD and annotate the project {}: required",
                 entry.field, project.name, inline_rules_annotation),
             entry.where});
      }
    }
  }
  return warnings;
}

}  // namespace projectgate
