#include "policy/offline/export.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "policy/model/glob.h"

namespace projectgate {
namespace {

constexpr std::array exported_lists = {ListKind::cluster_whitelist, ListKind::cluster_blacklist,
                                       ListKind::namespace_whitelist, ListKind::namespace_blacklist};

void set_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json stock_entry(const Entry& entry, ListKind list) {
  Json json = {{"group", entry.group}, {"kind", entry.kind}};
  if (list == ListKind::cluster_whitelist || list == ListKind::cluster_blacklist) {
    set_unless_empty(json, "name", entry.name);
  }
  return json;
}

Json full_entry(const Entry& entry) {
  Json json = {{"group", entry.group}, {"kind", entry.kind}};
  set_unless_empty(json, "name", entry.name);
  set_unless_empty(json, "namespace", entry.namespace_name);
  if (entry.mode) json["mode"] = name_of(*entry.mode);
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
Json stock_list(const std::vector<Entry>& entries, ListKind list) {
  Json json = Json::array();
  for (const Entry& entry : entries) {
    if (entry.extended && is_blacklist(list)) continue;
    Json stock = stock_entry(entry, list);
    if (std::find(json.begin(), json.end(), stock) == json.end()) json.push_back(std::move(stock));
  }
  return json;
}

// What the policy must hold of a list, or null. A whitelist moves whole, as any of its entries may be the one to allow.
Json narrowing_list(const std::vector<Entry>& entries, ListKind list) {
  // argocd-server rewrites `[]`, which denies all, as an absent list, which here allows all.
  if (list == ListKind::namespace_whitelist && entries.empty()) return Json::array();
  if (std::none_of(entries.begin(), entries.end(), [](const Entry& entry) { return entry.extended; })) return nullptr;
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
  for (const ListKind list : exported_lists) {
    const EntryList& entries = project.lists[list];
    if (!entries) continue;
    if (std::none_of(entries->begin(), entries->end(), [](const Entry& entry) { return entry.extended; })) continue;
    const std::string key(name_of(list));
    json["spec"][key] = stock_list(*entries, list);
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
    if (applies_to(global, project.labels) && index.find(global.name) == nullptr) {
      return fail_at(project.where, "AppProject {} inherits the lists of the global project {}; add its file with -p",
                     project.name, global.name);
    }
  }
  return {};
}

}  // namespace

Result<ExportedProject> export_project(const Document& source, const ProjectIndex& index, const Settings& settings) {
  const Project project = read_project(source);
  const GovernedProject* governed = index.find(project.name);
  if (governed == nullptr) return fail_at(source.where, "AppProject {} could not be loaded", project.name);
  TRY(check_global_projects(project, index, settings));

  // These lists include those of global projects, whose own policies cover only themselves.
  Json spec = Json::object();
  for (const ListKind list : exported_lists) {
    const EntryList& entries = governed->project.lists[list];
    if (!entries) continue;
    Json narrowing = narrowing_list(*entries, list);
    if (!narrowing.is_null()) spec[std::string(name_of(list))] = std::move(narrowing);
  }

  ExportedProject exported{make_document(stock_project(source, project), source.where), std::nullopt};
  if (spec.empty()) return exported;
  spec["projects"] = Json::array({project.name});
  Json policy = {{"apiVersion", "projectgate.dev/v1alpha1"}, {"kind", "ProjectPolicy"}, {"spec", std::move(spec)}};
  // The suffix keeps `kubectl apply` from replacing a written policy, which usually has its project's name.
  policy["metadata"]["name"] = project.name + "-inline";
  set_unless_empty(policy["metadata"], "namespace", project.namespace_name);
  exported.policy = make_document(std::move(policy), source.where);
  return exported;
}

}  // namespace projectgate
